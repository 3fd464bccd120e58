/** Suggests the word that a user probably meant. */
@NullMarked
package dev.openrec.history.spelling;

import org.jspecify.annotations.NullMarked;
