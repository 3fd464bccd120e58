/** Writes the light engine's dirty keys to Redis and HBase. */
@NullMarked
package dev.openrec.runner.publish;

import org.jspecify.annotations.NullMarked;
