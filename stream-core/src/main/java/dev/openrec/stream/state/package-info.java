/** What every engine stores for an identity or an entity, and how a message changes that. */
@NullMarked
package dev.openrec.stream.state;

import org.jspecify.annotations.NullMarked;
