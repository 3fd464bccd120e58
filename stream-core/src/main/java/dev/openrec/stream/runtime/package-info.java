/** The options, clock and local folder of a running stream. */
@NullMarked
package dev.openrec.stream.runtime;

import org.jspecify.annotations.NullMarked;
