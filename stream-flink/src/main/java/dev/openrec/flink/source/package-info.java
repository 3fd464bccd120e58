/** The Flink source, whose coordinator holds the lease and commits each checkpoint to the data folder. */
@NullMarked
package dev.openrec.flink.source;

import org.jspecify.annotations.NullMarked;
