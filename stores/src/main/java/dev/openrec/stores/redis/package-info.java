/** Redis, written through the fence. */
@NullMarked
package dev.openrec.stores.redis;

import org.jspecify.annotations.NullMarked;
