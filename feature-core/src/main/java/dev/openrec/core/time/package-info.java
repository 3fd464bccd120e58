/** Times as people and their tools write them. */
@NullMarked
package dev.openrec.core.time;

import org.jspecify.annotations.NullMarked;
