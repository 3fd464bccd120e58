/** The stream's local state: what history comes to, kept so that one more message costs little. */
@NullMarked
package dev.openrec.stream.state;

import org.jspecify.annotations.NullMarked;
