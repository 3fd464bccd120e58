/** What every command is given. */
@NullMarked
package dev.openrec.cli.command;

import org.jspecify.annotations.NullMarked;
