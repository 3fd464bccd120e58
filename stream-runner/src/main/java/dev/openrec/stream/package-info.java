/** The light runner: one process that keeps Redis, HBase and history up to date from Kafka. */
@NullMarked
package dev.openrec.stream;

import org.jspecify.annotations.NullMarked;
