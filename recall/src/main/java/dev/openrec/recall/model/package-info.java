/** The rules of item-based recommendation, which the build, the stream and the evaluation share. */
@NullMarked
package dev.openrec.recall.model;

import org.jspecify.annotations.NullMarked;
