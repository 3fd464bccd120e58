/** Keeps users' recommendations current, as a listener of the stream. */
@NullMarked
package dev.openrec.recall.live;

import org.jspecify.annotations.NullMarked;
