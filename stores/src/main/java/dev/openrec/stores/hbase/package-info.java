/** The HBase tables of users, items and events. */
@NullMarked
package dev.openrec.stores.hbase;

import org.jspecify.annotations.NullMarked;
