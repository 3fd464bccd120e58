/** The tables that a generation stores, and how they are read. */
@NullMarked
package dev.openrec.history.tables;

import org.jspecify.annotations.NullMarked;
