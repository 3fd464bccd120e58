package dev.openrec.rebuild.spark;

import dev.openrec.core.OpenrecException;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.folder.JobWorkspace;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import org.apache.spark.SparkEnv;

/** A worker with another disk under the same path would write where nobody reads, and its share would be missing. */
public final class WorkerFolderAccessCheck {
    public static final String ADVICE = "Put it on HDFS, or mount it at the same path on every worker.";

    private WorkerFolderAccessCheck() {}

    /** Asks each core that the job has now. */
    static void check(SparkCluster cluster, List<FileLocation> histories, JobWorkspace workspace) throws IOException {
        FileLocation data = workspace.data().root();
        FileLocation sign = workspace.staging().resolve("driver-" + UUID.randomUUID());
        try (OutputStream out = sign.create()) {
            out.write(0);
        }
        cluster.runStep("Checking the workers", () -> {
            cluster.context()
                    .parallelize(Collections.nCopies(cluster.cores(), sign), cluster.cores())
                    .foreach(file -> {
                        for (FileLocation history : histories) {
                            checkSeen(history, "the history " + history);
                        }
                        checkSeen(file, "the data folder " + data);
                    });
            return sign;
        });
    }

    private static void checkSeen(FileLocation place, String what) throws IOException {
        if (!place.exists()) {
            throw new OpenrecException("The Spark worker on "
                    + SparkEnv.get().blockManager().blockManagerId().host() + " does not see " + what + ". " + ADVICE);
        }
    }
}
