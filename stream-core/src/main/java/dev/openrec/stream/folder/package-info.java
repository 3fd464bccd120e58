/** The data folder as the stream uses it: history, rejected records, the lease and the status files. */
@NullMarked
package dev.openrec.stream.folder;

import org.jspecify.annotations.NullMarked;
