package dev.openrec.rebuild;

import dev.openrec.core.OpenrecException;
import dev.openrec.stores.files.Location;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Collections;
import java.util.UUID;
import org.apache.spark.SparkEnv;

/** A worker with another disk under the same path would write where nobody reads, and its share would be missing. */
final class SharedFolders {
    static final String ADVICE = "Put it on HDFS, or mount it at the same path on every worker.";

    private SharedFolders() {}

    /** Asks each core that the job has now. */
    static void check(Cluster cluster, Source source, Location staging) throws IOException {
        Location data = source.data().root();
        Location history = source.history();
        Location sign = staging.resolve("driver-" + UUID.randomUUID());
        try (OutputStream out = sign.create()) {
            out.write(0);
        }
        cluster.step("Checking the workers", () -> {
            cluster.context()
                    .parallelize(Collections.nCopies(cluster.cores(), sign), cluster.cores())
                    .foreach(file -> {
                        checkSeen(history, "the history " + history);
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
