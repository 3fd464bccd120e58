/** Writes, reads and compares snapshot JSON. */
@NullMarked
package dev.openrec.core.snapshot;

import org.jspecify.annotations.NullMarked;
