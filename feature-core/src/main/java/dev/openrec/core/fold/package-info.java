/** Computes a snapshot in one pass over an entity's events, for batch jobs. */
@NullMarked
package dev.openrec.core.fold;

import org.jspecify.annotations.NullMarked;
