/** Holds Redis against what history gives, and mends it: {@code verify} and {@code backfill}. */
@NullMarked
package dev.openrec.backfill.audit;

import org.jspecify.annotations.NullMarked;
