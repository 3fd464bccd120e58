/** The {@code catalog} command. */
@NullMarked
package dev.openrec.cli.catalog;

import org.jspecify.annotations.NullMarked;
