/** The stream's loop: reading, publishing, checkpoints and recovery, over stores that are handed in. */
@NullMarked
package dev.openrec.stream.run;

import org.jspecify.annotations.NullMarked;
