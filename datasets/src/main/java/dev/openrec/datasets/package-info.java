/** Code that training sets and Iceberg tables share. */
@NullMarked
package dev.openrec.datasets;

import org.jspecify.annotations.NullMarked;
