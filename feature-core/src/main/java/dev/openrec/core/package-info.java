/**
 * Exceptions and small utilities that all modules share. This package and its subpackages are internal, except
 * {@code dev.openrec.core.api}.
 */
@NullMarked
package dev.openrec.core;

import org.jspecify.annotations.NullMarked;
