/** Recomputes snapshots, profiles and sets from the winning mutations. */
@NullMarked
package dev.openrec.rebuild.recompute;

import org.jspecify.annotations.NullMarked;
