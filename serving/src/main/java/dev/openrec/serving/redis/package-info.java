/** Reads Redis, and writes to it behind the fence. */
@NullMarked
package dev.openrec.serving.redis;

import org.jspecify.annotations.NullMarked;
