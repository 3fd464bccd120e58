/** The commands that read features out: {@code show}, {@code export} and {@code training-set}. */
@NullMarked
package dev.openrec.cli.datasets;

import org.jspecify.annotations.NullMarked;
