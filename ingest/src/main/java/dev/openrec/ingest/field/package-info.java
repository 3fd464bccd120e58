/** Turns the values of a row or record into the fields of a user, item or event. */
@NullMarked
package dev.openrec.ingest.field;

import org.jspecify.annotations.NullMarked;
