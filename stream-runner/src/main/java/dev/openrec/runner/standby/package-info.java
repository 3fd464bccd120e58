/** The second state that the light engine makes for a new catalog, while the first one serves. */
@NullMarked
package dev.openrec.runner.standby;

import org.jspecify.annotations.NullMarked;
