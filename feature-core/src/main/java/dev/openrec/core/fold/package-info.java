/** The batch caller's way to a snapshot: one pass over an entity's events. */
@NullMarked
package dev.openrec.core.fold;

import org.jspecify.annotations.NullMarked;
