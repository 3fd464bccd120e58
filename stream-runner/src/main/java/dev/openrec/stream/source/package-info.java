/** Reading the three topics, and knowing how far they have been read. */
@NullMarked
package dev.openrec.stream.source;

import org.jspecify.annotations.NullMarked;
