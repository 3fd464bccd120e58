/** Builds the stream as a Flink job, and runs it in this process or on a cluster. */
@NullMarked
package dev.openrec.flink;

import org.jspecify.annotations.NullMarked;
