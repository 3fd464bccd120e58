/** The command line. Each family of commands has a package, and a command only parses, calls a library and prints. */
@NullMarked
package dev.openrec.cli;

import org.jspecify.annotations.NullMarked;
