/** The rules that say which data no longer counts: erased users, the cut-off, and the retention of keys in Redis. */
@NullMarked
package dev.openrec.core.retention;

import org.jspecify.annotations.NullMarked;
