/** The {@code history} and {@code explain} commands. */
@NullMarked
package dev.openrec.cli.history;

import org.jspecify.annotations.NullMarked;
