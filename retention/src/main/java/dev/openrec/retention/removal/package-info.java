/** Erases users and expires old events, in history and in everything that is computed from it. */
@NullMarked
package dev.openrec.retention.removal;

import org.jspecify.annotations.NullMarked;
