/** Computes a partition of features for each kind of entity and each day. */
@NullMarked
package dev.openrec.backfill.daily;

import org.jspecify.annotations.NullMarked;
