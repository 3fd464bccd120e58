package dev.openrec.datasets.training;

import dev.openrec.history.files.FileLocation;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.ingest.delimited.RowImportOptions;
import dev.openrec.rebuild.spark.SparkSettings;
import java.time.Instant;
import java.util.List;

/**
 * The inputs and options of a training set.
 *
 * @param labels a path, a URI, or {@code -} for standard input
 * @param features feature names or patterns; an empty list selects all features
 * @param dryRun whether only to validate the labels
 */
public record TrainingSetRequest(
        DataFolder data,
        FileLocation history,
        SparkSettings spark,
        String labels,
        RowImportOptions rows,
        List<String> features,
        TrainingSetDestination to,
        Instant now,
        boolean dryRun) {}
