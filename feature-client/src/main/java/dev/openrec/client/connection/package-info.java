/** Connections to Redis: addresses, credentials, TLS and Sentinel. */
@NullMarked
package dev.openrec.client.connection;

import org.jspecify.annotations.NullMarked;
