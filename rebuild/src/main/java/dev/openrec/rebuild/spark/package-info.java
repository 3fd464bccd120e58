/** The Spark runtime. Only this package uses Spark's internal classes. */
@NullMarked
package dev.openrec.rebuild.spark;

import org.jspecify.annotations.NullMarked;
