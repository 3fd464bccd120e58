/** Runs a job's tasks on local threads or on Spark, and shuffles entries between them. */
@NullMarked
package dev.openrec.history.task;

import org.jspecify.annotations.NullMarked;
