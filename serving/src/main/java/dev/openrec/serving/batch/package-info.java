/** How a batch job connects to Redis and makes one pass over its keys. */
@NullMarked
package dev.openrec.serving.batch;

import org.jspecify.annotations.NullMarked;
