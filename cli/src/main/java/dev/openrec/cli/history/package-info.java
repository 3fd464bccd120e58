/** The commands that inspect and compact history. */
@NullMarked
package dev.openrec.cli.history;

import org.jspecify.annotations.NullMarked;
