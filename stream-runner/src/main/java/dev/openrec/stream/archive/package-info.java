/** The data folder as a stream uses it: history, rejected records, the lease, and its own reports. */
@NullMarked
package dev.openrec.stream.archive;

import org.jspecify.annotations.NullMarked;
