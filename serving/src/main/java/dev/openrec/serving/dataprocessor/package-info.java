/** Coexistence with OpenRec's data-processor on one Redis. */
@NullMarked
package dev.openrec.serving.dataprocessor;

import org.jspecify.annotations.NullMarked;
