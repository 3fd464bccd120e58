/** A stream's vitals over HTTP. */
@NullMarked
package dev.openrec.stream.metrics;

import org.jspecify.annotations.NullMarked;
