package dev.openrec.datasets.training;

import dev.openrec.stores.files.Location;
import java.io.Serializable;

/** Some labels in a row, staged where every task can read them. Each chunk becomes one part of the training set. */
record Chunk(int number, Location folder) implements Serializable {
    /** The rows as they came, in Parquet. */
    Location rows() {
        return folder.resolve("rows-" + number);
    }

    /** Their {@link Label}s, end to end. */
    Location labels() {
        return folder.resolve("labels-" + number);
    }
}
