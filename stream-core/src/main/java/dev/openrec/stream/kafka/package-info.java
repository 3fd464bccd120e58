/** Reads the three topics, and tracks the offsets. */
@NullMarked
package dev.openrec.stream.kafka;

import org.jspecify.annotations.NullMarked;
