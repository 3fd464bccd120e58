/** The compact snapshot, from which a reader computes the current values of features, and the definitions that it needs. */
@NullMarked
package dev.openrec.core.compact;

import org.jspecify.annotations.NullMarked;
