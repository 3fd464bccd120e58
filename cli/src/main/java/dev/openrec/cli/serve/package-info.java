/** The command that serves features over HTTP. */
@NullMarked
package dev.openrec.cli.serve;

import org.jspecify.annotations.NullMarked;
