/** Turns a source's own records into messages, by the rules in a user's mapping file. */
@NullMarked
package dev.openrec.ingest.mapping;

import org.jspecify.annotations.NullMarked;
