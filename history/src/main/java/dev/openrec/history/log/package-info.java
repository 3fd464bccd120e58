/** History itself: files of JSON lines under {@code <type>/dt=<day>/}, and the inventory of those files. */
@NullMarked
package dev.openrec.history.log;

import org.jspecify.annotations.NullMarked;
