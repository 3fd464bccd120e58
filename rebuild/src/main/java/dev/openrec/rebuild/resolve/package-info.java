/** Reads history on Spark, and finds the winning mutation of each identity. */
@NullMarked
package dev.openrec.rebuild.resolve;

import org.jspecify.annotations.NullMarked;
