/** The parameters that every part of the Flink job gets, and the records that pass between its operators. */
@NullMarked
package dev.openrec.flink.job;

import org.jspecify.annotations.NullMarked;
