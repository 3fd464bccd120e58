package dev.openrec.flink;

import dev.openrec.core.OpenrecException;
import dev.openrec.flink.job.JobSpec;
import dev.openrec.flink.job.NewFiles;
import dev.openrec.stream.StreamRequest;
import java.time.Duration;
import java.util.UUID;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** The job on the cluster whose client, such as {@code flink run}, has started this process. */
public final class Submission {
    private Submission() {}

    public static boolean isPossible() {
        return !StreamExecutionEnvironment.areExplicitEnvironmentsAllowed();
    }

    /** Returns once the job has been handed over if the client is detached, and otherwise when it ends. */
    public static void run(StreamRequest request, Duration flushInterval, NewFiles newFiles) {
        StreamExecutionEnvironment flink = StreamExecutionEnvironment.getExecutionEnvironment();
        StreamGraphs.build(flink, JobSpec.of(UUID.randomUUID().toString(), request, flushInterval, newFiles));
        try {
            flink.execute(StreamGraphs.NAME);
        } catch (Exception e) {
            throw Causes.explained(e).orElseGet(() -> OpenrecException.because("The Flink job has ended", e));
        }
    }
}
