/** Checks a catalog for drift from its earlier versions, its copies, and the data that was computed with it. */
@NullMarked
package dev.openrec.catalog.drift;

import org.jspecify.annotations.NullMarked;
