/** The stream's metrics, and the HTTP server that shows them. */
@NullMarked
package dev.openrec.stream.metrics;

import org.jspecify.annotations.NullMarked;
