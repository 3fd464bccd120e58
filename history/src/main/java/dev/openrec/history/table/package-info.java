/** Writes features as the columns of a table. */
@NullMarked
package dev.openrec.history.table;

import org.jspecify.annotations.NullMarked;
