/** Holds a catalog against what openrec can compute, its earlier versions, its copies, and what was made with it. */
@NullMarked
package dev.openrec.catalog.drift;

import org.jspecify.annotations.NullMarked;
