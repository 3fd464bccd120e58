/** The {@code rebuild}, {@code backfill} and {@code verify} commands. */
@NullMarked
package dev.openrec.cli.batch;

import org.jspecify.annotations.NullMarked;
