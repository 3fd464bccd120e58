/** The commands that use Kafka: {@code stream}, {@code status} and {@code replay}. */
@NullMarked
package dev.openrec.cli.stream;

import org.jspecify.annotations.NullMarked;
