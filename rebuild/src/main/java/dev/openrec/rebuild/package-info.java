/** From history to a generation, and from there to Redis, on Spark. Spark only moves and sorts rows; every rule is feature-core's. */
@NullMarked
package dev.openrec.rebuild;

import org.jspecify.annotations.NullMarked;
