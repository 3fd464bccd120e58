/** Generations: what each rebuild leaves under {@code features/}. */
@NullMarked
package dev.openrec.stores.generation;

import org.jspecify.annotations.NullMarked;
