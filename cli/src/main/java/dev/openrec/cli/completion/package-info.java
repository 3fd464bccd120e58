/** The {@code completions} command. */
@NullMarked
package dev.openrec.cli.completion;

import org.jspecify.annotations.NullMarked;
