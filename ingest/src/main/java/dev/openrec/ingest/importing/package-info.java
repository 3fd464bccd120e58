/** Checks files of messages or rows, and appends them to history. */
@NullMarked
package dev.openrec.ingest.importing;

import org.jspecify.annotations.NullMarked;
