/** The stream as every engine sees it: the request, the job and its status. */
@NullMarked
package dev.openrec.stream;

import org.jspecify.annotations.NullMarked;
