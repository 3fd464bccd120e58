/** Decodes Avro records into JSON trees. */
@NullMarked
package dev.openrec.ingest.avro;

import org.jspecify.annotations.NullMarked;
