/** Immutable files of sorted keys and values, and the tables that are made of them. */
@NullMarked
package dev.openrec.history.sorted;

import org.jspecify.annotations.NullMarked;
