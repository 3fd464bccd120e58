/** Flags that several commands share. */
@NullMarked
package dev.openrec.cli.options;

import org.jspecify.annotations.NullMarked;
