/** Hive's tables and partitions over history, through HiveServer2. */
@NullMarked
package dev.openrec.catalog.hive;

import org.jspecify.annotations.NullMarked;
