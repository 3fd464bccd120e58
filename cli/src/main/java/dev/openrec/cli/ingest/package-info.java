/** The {@code import}, {@code retract} and {@code rejected} commands. */
@NullMarked
package dev.openrec.cli.ingest;

import org.jspecify.annotations.NullMarked;
