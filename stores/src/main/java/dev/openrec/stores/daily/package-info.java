/** The tables of daily features, in Hive's layout. */
@NullMarked
package dev.openrec.stores.daily;

import org.jspecify.annotations.NullMarked;
