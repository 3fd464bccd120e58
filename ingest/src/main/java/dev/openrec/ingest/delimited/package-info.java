/** Reads delimited text: detects its layout, and turns each row into a message. */
@NullMarked
package dev.openrec.ingest.delimited;

import org.jspecify.annotations.NullMarked;
