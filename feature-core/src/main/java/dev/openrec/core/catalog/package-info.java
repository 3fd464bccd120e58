/** Parses and checks a catalog file, and compiles its feature definitions into formulas. */
@NullMarked
package dev.openrec.core.catalog;

import org.jspecify.annotations.NullMarked;
