/** The HBase tables of users, items and events. */
@NullMarked
package dev.openrec.serving.hbase;

import org.jspecify.annotations.NullMarked;
