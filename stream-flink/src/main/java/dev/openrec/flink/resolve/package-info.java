/** Finds each identity's winner, and stages what arrives for history. */
@NullMarked
package dev.openrec.flink.resolve;

import org.jspecify.annotations.NullMarked;
