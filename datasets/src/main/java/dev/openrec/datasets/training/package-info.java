/** Labels, with the features as they stood at each one's time. */
@NullMarked
package dev.openrec.datasets.training;

import org.jspecify.annotations.NullMarked;
