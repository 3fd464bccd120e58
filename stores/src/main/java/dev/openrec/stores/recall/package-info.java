/** Builds of similar and hot items, as the data folder keeps them and as they go to Redis and HBase. */
@NullMarked
package dev.openrec.stores.recall;

import org.jspecify.annotations.NullMarked;
