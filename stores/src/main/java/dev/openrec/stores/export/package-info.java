/** A generation's snapshots in other formats. */
@NullMarked
package dev.openrec.stores.export;

import org.jspecify.annotations.NullMarked;
