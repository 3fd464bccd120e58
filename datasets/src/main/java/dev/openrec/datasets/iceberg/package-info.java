/** Exports a generation's user and item features as Iceberg tables, and records their provenance. */
@NullMarked
package dev.openrec.datasets.iceberg;

import org.jspecify.annotations.NullMarked;
