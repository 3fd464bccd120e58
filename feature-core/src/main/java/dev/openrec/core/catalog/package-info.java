/** OpenRec's catalog file: what it declares, and the formulas that follow from that. */
@NullMarked
package dev.openrec.core.catalog;

import org.jspecify.annotations.NullMarked;
