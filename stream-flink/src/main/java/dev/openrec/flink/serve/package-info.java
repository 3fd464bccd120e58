/** Keeps entities, profiles, scenes and rows in keyed state, and publishes them. */
@NullMarked
package dev.openrec.flink.serve;

import org.jspecify.annotations.NullMarked;
