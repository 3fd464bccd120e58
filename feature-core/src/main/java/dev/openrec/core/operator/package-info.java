/** The operators of custom features. Each is written once, for the stream, the batch jobs and training sets. */
@NullMarked
package dev.openrec.core.operator;

import org.jspecify.annotations.NullMarked;
