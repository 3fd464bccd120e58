/** Lists a catalog's features, and puts one to use. */
@NullMarked
package dev.openrec.catalog;

import org.jspecify.annotations.NullMarked;
