package dev.openrec.rebuild.resolve;

import dev.openrec.history.files.FileLocation;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.log.HistoryLossPolicy;
import dev.openrec.rebuild.spark.SparkSettings;

/**
 * Where a batch job's input is, and how it is to be read.
 *
 * @param full whether to ignore the current generation
 * @param waitForLock whether to queue behind another batch job, rather than fail
 */
public record BatchJobConfig(
        DataFolder data,
        FileLocation history,
        boolean full,
        boolean waitForLock,
        HistoryLossPolicy losses,
        boolean dryRun,
        SparkSettings spark) {}
