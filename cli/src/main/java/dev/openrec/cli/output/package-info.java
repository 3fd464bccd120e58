/** The building blocks of what commands print: text, JSON, progress and the log. */
@NullMarked
package dev.openrec.cli.output;

import org.jspecify.annotations.NullMarked;
