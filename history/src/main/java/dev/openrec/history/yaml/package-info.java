/** Reads the YAML files that users write. */
@NullMarked
package dev.openrec.history.yaml;

import org.jspecify.annotations.NullMarked;
