/** Writes recomputed values to Redis and HBase. */
@NullMarked
package dev.openrec.rebuild.restore;

import org.jspecify.annotations.NullMarked;
