/** The records in which the stream's engines and the generations store entities' state and set members. */
@NullMarked
package dev.openrec.core.store;

import org.jspecify.annotations.NullMarked;
