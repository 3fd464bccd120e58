/** The files that an import reads, record by record. */
@NullMarked
package dev.openrec.backfill.input;

import org.jspecify.annotations.NullMarked;
