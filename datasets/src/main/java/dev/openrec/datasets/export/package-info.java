/** Exports a generation's snapshots as files. */
@NullMarked
package dev.openrec.datasets.export;

import org.jspecify.annotations.NullMarked;
