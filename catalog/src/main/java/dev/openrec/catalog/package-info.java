/** Lists a catalog's features, and switches a data folder to another catalog. */
@NullMarked
package dev.openrec.catalog;

import org.jspecify.annotations.NullMarked;
