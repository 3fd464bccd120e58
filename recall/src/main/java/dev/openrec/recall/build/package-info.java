/** The Spark jobs that build a recall model and evaluate it. */
@NullMarked
package dev.openrec.recall.build;

import org.jspecify.annotations.NullMarked;
