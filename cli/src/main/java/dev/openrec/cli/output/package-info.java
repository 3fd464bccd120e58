/** What commands print, for people and as JSON. */
@NullMarked
package dev.openrec.cli.output;

import org.jspecify.annotations.NullMarked;
