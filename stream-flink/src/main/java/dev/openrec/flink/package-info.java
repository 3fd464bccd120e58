/** The stream as a Flink job: its graph, and the two ways to run it. */
@NullMarked
package dev.openrec.flink;

import org.jspecify.annotations.NullMarked;
