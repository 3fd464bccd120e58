/** Reads back the records that were set aside. */
@NullMarked
package dev.openrec.backfill.rejected;

import org.jspecify.annotations.NullMarked;
