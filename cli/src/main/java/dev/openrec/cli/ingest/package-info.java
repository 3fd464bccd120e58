/** The commands that add to history, and that list rejected records. */
@NullMarked
package dev.openrec.cli.ingest;

import org.jspecify.annotations.NullMarked;
