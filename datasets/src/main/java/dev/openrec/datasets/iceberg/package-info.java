/** A generation's user and item features as Iceberg tables, with where they came from. */
@NullMarked
package dev.openrec.datasets.iceberg;

import org.jspecify.annotations.NullMarked;
