/** The feature definitions, and the formulas that they are made of. */
@NullMarked
package dev.openrec.core.feature;

import org.jspecify.annotations.NullMarked;
