/** Files and folders, local or behind a Hadoop URI. */
@NullMarked
package dev.openrec.stores.files;

import org.jspecify.annotations.NullMarked;
