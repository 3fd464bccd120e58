package dev.openrec.rebuild;

import dev.openrec.core.OpenrecException;
import dev.openrec.stores.files.Location;
import dev.openrec.stores.folder.Workspace;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import org.apache.spark.SparkEnv;

/** A worker with another disk under the same path would write where nobody reads, and its share would be missing. */
final class SharedFolders {
    static final String ADVICE = "Put it on HDFS, or mount it at the same path on every worker.";

    private SharedFolders() {}

    /** Asks each core that the job has now. */
    static void check(Cluster cluster, List<Location> histories, Workspace workspace) throws IOException {
        Location data = workspace.data().root();
        Location sign = workspace.staging().resolve("driver-" + UUID.randomUUID());
        try (OutputStream out = sign.create()) {
            out.write(0);
        }
        cluster.step("Checking the workers", () -> {
            cluster.context()
                    .parallelize(Collections.nCopies(cluster.cores(), sign), cluster.cores())
                    .foreach(file -> {
                        for (Location history : histories) {
                            checkSeen(history, "the history " + history);
                        }
                        checkSeen(file, "the data folder " + data);
                    });
            return sign;
        });
    }

    private static void checkSeen(Location place, String what) throws IOException {
        if (!place.exists()) {
            throw new OpenrecException("The Spark worker on "
                    + SparkEnv.get().blockManager().blockManagerId().host() + " does not see " + what + ". " + ADVICE);
        }
    }
}
