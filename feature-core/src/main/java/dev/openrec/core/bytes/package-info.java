/** Numbers and text as compact bytes. */
@NullMarked
package dev.openrec.core.bytes;

import org.jspecify.annotations.NullMarked;
