/** Delimited text: finding its layout, and making a message of each row. */
@NullMarked
package dev.openrec.backfill.delimited;

import org.jspecify.annotations.NullMarked;
