/** The light engine's local state, in RocksDB. */
@NullMarked
package dev.openrec.runner.state;

import org.jspecify.annotations.NullMarked;
