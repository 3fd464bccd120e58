/** Checks and compiles the definitions of custom features. */
@NullMarked
package dev.openrec.core.custom;

import org.jspecify.annotations.NullMarked;
