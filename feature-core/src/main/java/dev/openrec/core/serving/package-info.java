/** The keys and rows that Redis and HBase serve, and the rules for writing them. */
@NullMarked
package dev.openrec.core.serving;

import org.jspecify.annotations.NullMarked;
