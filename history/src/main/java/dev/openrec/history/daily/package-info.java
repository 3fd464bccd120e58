/** The tables of daily features, in Hive's layout. */
@NullMarked
package dev.openrec.history.daily;

import org.jspecify.annotations.NullMarked;
