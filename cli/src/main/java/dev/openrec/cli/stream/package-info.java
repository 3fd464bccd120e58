/** The {@code stream}, {@code status} and {@code replay} commands. */
@NullMarked
package dev.openrec.cli.stream;

import org.jspecify.annotations.NullMarked;
