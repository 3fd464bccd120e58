/** Reads history and Kafka into the light engine's state. */
@NullMarked
package dev.openrec.runner.input;

import org.jspecify.annotations.NullMarked;
