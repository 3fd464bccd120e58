/** Finds what an erasure or an expiry removes from history's files, and removes it from a generation's tables. */
@NullMarked
package dev.openrec.history.removal;

import org.jspecify.annotations.NullMarked;
