/** The interface through which another module follows the stream. */
@NullMarked
package dev.openrec.stream.listener;

import org.jspecify.annotations.NullMarked;
