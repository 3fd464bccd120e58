/** Compares Redis with what history gives, and repairs it: {@code verify} and {@code backfill}. */
@NullMarked
package dev.openrec.backfill.audit;

import org.jspecify.annotations.NullMarked;
