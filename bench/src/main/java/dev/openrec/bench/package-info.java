/** The benchmark behind {@code bench/run}. */
@NullMarked
package dev.openrec.bench;

import org.jspecify.annotations.NullMarked;
