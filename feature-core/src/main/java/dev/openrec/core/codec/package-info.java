/** An engine's state as bytes. An engine versions what it stores, and recomputes it when these formats change. */
@NullMarked
package dev.openrec.core.codec;

import org.jspecify.annotations.NullMarked;
