/** The data folder: its layout, and how jobs take turns in it. */
@NullMarked
package dev.openrec.stores.folder;

import org.jspecify.annotations.NullMarked;
