/** Files and folders, local or behind a Hadoop URI. */
@NullMarked
package dev.openrec.history.files;

import org.jspecify.annotations.NullMarked;
