/** What every part of the feature library shares. */
@NullMarked
package dev.openrec.core;

import org.jspecify.annotations.NullMarked;
