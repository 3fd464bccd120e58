/** Real servers and a slow recount, for tests. Nothing here uses the product's code. */
@NullMarked
package dev.openrec.testkit;

import org.jspecify.annotations.NullMarked;
