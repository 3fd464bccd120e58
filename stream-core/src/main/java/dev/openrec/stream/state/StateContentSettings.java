package dev.openrec.stream.state;

import dev.openrec.core.feature.Catalog;
import dev.openrec.core.retention.Retention;
import dev.openrec.core.serving.NewItemsRule;
import dev.openrec.core.snapshot.TilingPolicy;
import java.io.Serializable;

/**
 * The settings that decide what a stream's state holds, and which values it gives.
 *
 * @param withRows whether the stream also writes HBase rows
 * @param memoryBytes roughly how much input may be buffered between commits; applying it may take as much again
 */
public record StateContentSettings(
        NewItemsRule newItems, TilingPolicy.Budget tiling, Retention retention, boolean withRows, long memoryBytes)
        implements Serializable {

    /** Describes which features and HBase rows the state keeps. A state with another layout is rebuilt. */
    public String layoutFor(Catalog catalog) {
        return catalog.stateLayout() + " rows=" + withRows;
    }
}
