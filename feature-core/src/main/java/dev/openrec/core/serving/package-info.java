/** What Redis serves besides snapshots, under which keys, and when a batch job may write them. */
@NullMarked
package dev.openrec.core.serving;

import org.jspecify.annotations.NullMarked;
