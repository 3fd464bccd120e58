/** Computes a generation's tables from the tables of an earlier one and the history that those lack. */
@NullMarked
package dev.openrec.history.build;

import org.jspecify.annotations.NullMarked;
