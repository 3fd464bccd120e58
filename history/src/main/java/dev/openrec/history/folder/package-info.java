/** The data folder: its layout, its locks and its versioned data sets. */
@NullMarked
package dev.openrec.history.folder;

import org.jspecify.annotations.NullMarked;
