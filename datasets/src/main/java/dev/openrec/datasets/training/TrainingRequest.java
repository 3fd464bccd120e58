package dev.openrec.datasets.training;

import dev.openrec.backfill.delimited.RowOptions;
import dev.openrec.rebuild.SparkSetup;
import dev.openrec.stores.files.Location;
import dev.openrec.stores.folder.DataFolder;
import java.time.Instant;
import java.util.List;

/**
 * What to make a training set of.
 *
 * @param labels a path, a URI, or {@code -} for standard input
 * @param features names or patterns; none for all
 * @param dryRun whether only to check the labels
 */
public record TrainingRequest(
        DataFolder data,
        Location history,
        SparkSetup spark,
        String labels,
        RowOptions rows,
        List<String> features,
        Destination to,
        Instant now,
        boolean dryRun) {}
