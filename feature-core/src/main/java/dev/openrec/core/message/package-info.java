/** Messages, the mutations they stand for, and which mutation of an identity wins. */
@NullMarked
package dev.openrec.core.message;

import org.jspecify.annotations.NullMarked;
