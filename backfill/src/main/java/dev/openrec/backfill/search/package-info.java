/** Looks through history in one process, without Spark: {@code explain}, {@code history inspect} and {@code retract}. */
@NullMarked
package dev.openrec.backfill.search;

import org.jspecify.annotations.NullMarked;
