/** How another module follows the stream's input, keeps records in its state and publishes keys of its own. */
@NullMarked
package dev.openrec.stream.listener;

import org.jspecify.annotations.NullMarked;
