/** Reads JSON, Avro and Parquet files as nested records, and converts such records to messages by their keys. */
@NullMarked
package dev.openrec.ingest.records;

import org.jspecify.annotations.NullMarked;
