/** The light engine, which runs the stream in one process. */
@NullMarked
package dev.openrec.runner;

import org.jspecify.annotations.NullMarked;
