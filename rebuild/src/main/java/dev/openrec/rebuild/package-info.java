/** The {@code rebuild} job, and the steps that every batch job begins with. */
@NullMarked
package dev.openrec.rebuild;

import org.jspecify.annotations.NullMarked;
