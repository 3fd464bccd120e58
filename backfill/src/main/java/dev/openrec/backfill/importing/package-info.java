/** Checks files of messages or rows, and appends them to history. */
@NullMarked
package dev.openrec.backfill.importing;

import org.jspecify.annotations.NullMarked;
