package dev.openrec.datasets.training;

import dev.openrec.history.files.FileLocation;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.ingest.delimited.RowImportOptions;
import dev.openrec.rebuild.spark.SparkSettings;
import java.time.Instant;
import java.util.List;

/**
 * What to make a training set of.
 *
 * @param labels a path, a URI, or {@code -} for standard input
 * @param features names or patterns; none for all
 * @param dryRun whether only to check the labels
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
