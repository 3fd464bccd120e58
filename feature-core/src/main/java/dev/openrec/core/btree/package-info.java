/** A sorted map in a key-value store that has no range scans. */
@NullMarked
package dev.openrec.core.btree;

import org.jspecify.annotations.NullMarked;
