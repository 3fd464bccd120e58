/** Searches history without Spark, for {@code explain}, {@code history inspect} and {@code retract}. */
@NullMarked
package dev.openrec.ingest.search;

import org.jspecify.annotations.NullMarked;
