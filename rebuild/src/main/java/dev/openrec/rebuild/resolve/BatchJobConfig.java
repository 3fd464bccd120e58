package dev.openrec.rebuild.resolve;

import dev.openrec.history.files.FileLocation;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.folder.JobWorkspace.WhenBusy;
import dev.openrec.history.log.HistoryLossPolicy;
import dev.openrec.rebuild.spark.SparkSettings;

/**
 * The options that every batch job has: where its input is, how the input is read, and where Spark runs.
 *
 * @param full whether to read all of history, instead of starting from the current generation
 * @param dryRun whether to leave history's inventory unchanged
 */
public record BatchJobConfig(
        DataFolder data,
        FileLocation history,
        boolean full,
        WhenBusy whenBusy,
        HistoryLossPolicy losses,
        boolean dryRun,
        SparkSettings spark) {}
