/** Connections to Redis: addresses, credentials, TLS and Sentinel. */
@NullMarked
package dev.openrec.serving.redis.connection;

import org.jspecify.annotations.NullMarked;
