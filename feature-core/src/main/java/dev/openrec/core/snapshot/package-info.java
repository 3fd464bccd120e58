/** Snapshot JSON, written and read. */
@NullMarked
package dev.openrec.core.snapshot;

import org.jspecify.annotations.NullMarked;
