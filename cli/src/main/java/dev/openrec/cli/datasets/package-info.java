/** The {@code show}, {@code export} and {@code training-set} commands. */
@NullMarked
package dev.openrec.cli.datasets;

import org.jspecify.annotations.NullMarked;
