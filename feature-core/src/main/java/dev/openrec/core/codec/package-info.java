/** Serializes engine state, which an engine versions and recomputes whenever these formats change. */
@NullMarked
package dev.openrec.core.codec;

import org.jspecify.annotations.NullMarked;
