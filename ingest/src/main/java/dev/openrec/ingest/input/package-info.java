/** Reads the input files of an import, record by record. */
@NullMarked
package dev.openrec.ingest.input;

import org.jspecify.annotations.NullMarked;
