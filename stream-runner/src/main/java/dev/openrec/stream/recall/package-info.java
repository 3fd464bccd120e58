/** The stream's local copy of the current recall build. */
@NullMarked
package dev.openrec.stream.recall;

import org.jspecify.annotations.NullMarked;
