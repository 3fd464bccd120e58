/** Creates and checks the Hive tables and partitions for history and daily features, through HiveServer2. */
@NullMarked
package dev.openrec.catalog.hive;

import org.jspecify.annotations.NullMarked;
