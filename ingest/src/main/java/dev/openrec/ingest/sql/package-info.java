/** Compiles the SQL expressions of a mapping with Apache Calcite. No other package loads Calcite. */
@NullMarked
package dev.openrec.ingest.sql;

import org.jspecify.annotations.NullMarked;
