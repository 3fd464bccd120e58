package dev.openrec.rebuild;

import dev.openrec.stores.files.Location;
import dev.openrec.stores.folder.DataFolder;
import dev.openrec.stores.history.LossPolicy;

/**
 * Where a batch job's input is, and how it is to be read.
 *
 * @param full whether to ignore the current generation
 * @param waitForTurn whether to queue behind another batch job, rather than fail
 */
public record Source(
        DataFolder data, Location history, boolean full, boolean waitForTurn, LossPolicy losses, SparkSetup spark) {}
