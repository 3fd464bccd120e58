/** Timestamp parsing, ranges of days, and waiting. */
@NullMarked
package dev.openrec.core.time;

import org.jspecify.annotations.NullMarked;
