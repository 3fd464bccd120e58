/** Incremental feature state, to which streams add and retract one event at a time. */
@NullMarked
package dev.openrec.core.state;

import org.jspecify.annotations.NullMarked;
