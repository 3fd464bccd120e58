/** The {@code recall} commands. */
@NullMarked
package dev.openrec.cli.recall;

import org.jspecify.annotations.NullMarked;
