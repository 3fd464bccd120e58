/** What every part of the job is handed, and what passes between them. */
@NullMarked
package dev.openrec.flink.job;

import org.jspecify.annotations.NullMarked;
