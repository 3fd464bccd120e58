/** The commands. They parse, call and print. */
@NullMarked
package dev.openrec.cli;

import org.jspecify.annotations.NullMarked;
