/** Makes training sets: joins each label with the features as they were at the label's time. */
@NullMarked
package dev.openrec.datasets.training;

import org.jspecify.annotations.NullMarked;
