/** The commands that recompute from history: {@code rebuild}, {@code backfill} and {@code verify}. */
@NullMarked
package dev.openrec.cli.batch;

import org.jspecify.annotations.NullMarked;
