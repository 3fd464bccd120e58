/** What the offline tables share. */
@NullMarked
package dev.openrec.datasets;

import org.jspecify.annotations.NullMarked;
