package dev.openrec.datasets.training;

import dev.openrec.history.files.FileLocation;
import java.io.Serializable;

/** Some labels in a row, staged where every task can read them. Each chunk becomes one part of the training set. */
record StagedLabelChunk(int number, FileLocation folder) implements Serializable {
    /** The rows as they came, in Parquet. */
    FileLocation rows() {
        return folder.resolve("rows-" + number);
    }

    /** Their {@link TrainingLabel}s, end to end. */
    FileLocation labels() {
        return folder.resolve("labels-" + number);
    }
}
