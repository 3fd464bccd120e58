package dev.openrec.datasets.training;

import dev.openrec.history.files.FileLocation;
import java.io.Serializable;

/** Consecutive labels, staged in a folder that every task can read. Each chunk becomes one file of the training set. */
record StagedLabelChunk(int number, FileLocation folder) implements Serializable {
    /** Returns the Parquet file that holds the label rows with all their columns. */
    FileLocation rows() {
        return folder.resolve("rows-" + number);
    }

    /** Returns the file that holds each row's serialized {@link LabelTimeAndEntities}. */
    FileLocation labels() {
        return folder.resolve("labels-" + number);
    }
}
