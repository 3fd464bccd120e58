/** Lists the rejected records. */
@NullMarked
package dev.openrec.ingest.rejected;

import org.jspecify.annotations.NullMarked;
