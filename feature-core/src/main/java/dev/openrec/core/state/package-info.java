/** The streaming caller's way to a snapshot: state that takes and gives back one event at a time. */
@NullMarked
package dev.openrec.core.state;

import org.jspecify.annotations.NullMarked;
