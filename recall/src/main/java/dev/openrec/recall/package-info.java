/** The Spark jobs of recall: the build, and the replay that scores it. */
@NullMarked
package dev.openrec.recall;

import org.jspecify.annotations.NullMarked;
