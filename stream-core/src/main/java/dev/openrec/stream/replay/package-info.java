/** Sends stored messages to the topics. */
@NullMarked
package dev.openrec.stream.replay;

import org.jspecify.annotations.NullMarked;
