/** What every engine keeps for an identity or an entity, as keys and values, and how a message changes that. */
@NullMarked
package dev.openrec.stream.records;

import org.jspecify.annotations.NullMarked;
