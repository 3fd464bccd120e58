/** Reads and prints files of custom features. */
@NullMarked
package dev.openrec.catalog.yaml;

import org.jspecify.annotations.NullMarked;
