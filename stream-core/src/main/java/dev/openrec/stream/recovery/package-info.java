/** The start-up checks and the commit order, which every engine shares. */
@NullMarked
package dev.openrec.stream.recovery;

import org.jspecify.annotations.NullMarked;
