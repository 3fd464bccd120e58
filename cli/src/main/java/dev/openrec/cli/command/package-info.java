/** What every command builds on: the base class, the process's context and the exit statuses. */
@NullMarked
package dev.openrec.cli.command;

import org.jspecify.annotations.NullMarked;
