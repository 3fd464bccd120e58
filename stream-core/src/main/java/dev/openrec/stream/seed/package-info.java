/** The stored or temporary tables from which a new state is loaded. */
@NullMarked
package dev.openrec.stream.seed;

import org.jspecify.annotations.NullMarked;
