/** Reads the current values of features from Redis. This package is public API; begin with {@link dev.openrec.client.FeatureClient}. */
@NullMarked
package dev.openrec.client;

import org.jspecify.annotations.NullMarked;
