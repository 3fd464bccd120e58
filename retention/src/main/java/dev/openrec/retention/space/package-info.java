/** Reports what takes space, and what the retention settings would free. */
@NullMarked
package dev.openrec.retention.space;

import org.jspecify.annotations.NullMarked;
