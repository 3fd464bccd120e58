/** A compact binary encoding of numbers and text. */
@NullMarked
package dev.openrec.core.bytes;

import org.jspecify.annotations.NullMarked;
