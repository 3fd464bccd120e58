/** Stores recall builds in the data folder, and publishes them to Redis and HBase. */
@NullMarked
package dev.openrec.recall.store;

import org.jspecify.annotations.NullMarked;
