/** Decides when dirty keys are written, and gathers the writes in batches. */
@NullMarked
package dev.openrec.stream.flush;

import org.jspecify.annotations.NullMarked;
