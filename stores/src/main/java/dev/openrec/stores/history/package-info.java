/** History: JSON lines under {@code <type>/dt=<day>/}. */
@NullMarked
package dev.openrec.stores.history;

import org.jspecify.annotations.NullMarked;
