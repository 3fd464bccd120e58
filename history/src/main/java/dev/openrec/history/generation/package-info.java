/** Generations, which are the stored results of {@code rebuild}. */
@NullMarked
package dev.openrec.history.generation;

import org.jspecify.annotations.NullMarked;
