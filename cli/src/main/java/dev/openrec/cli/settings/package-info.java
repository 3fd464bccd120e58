/** Settings, from files, the environment and flags. */
@NullMarked
package dev.openrec.cli.settings;

import org.jspecify.annotations.NullMarked;
