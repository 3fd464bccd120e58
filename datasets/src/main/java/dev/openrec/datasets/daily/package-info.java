/** A partition of features for each kind of entity and day. */
@NullMarked
package dev.openrec.datasets.daily;

import org.jspecify.annotations.NullMarked;
