package dev.openrec.flink;

import dev.openrec.core.OpenrecException;
import dev.openrec.flink.job.FlinkJobSpec;
import dev.openrec.flink.job.HistoryFileListenerFactory;
import dev.openrec.stream.StreamJobConfig;
import java.time.Duration;
import java.util.UUID;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Submits the job to a Flink cluster, when a Flink client such as {@code flink run} has started this process. */
public final class FlinkClusterSubmitter {
    private FlinkClusterSubmitter() {}

    public static boolean isPossible() {
        return !StreamExecutionEnvironment.areExplicitEnvironmentsAllowed();
    }

    /** Returns when the job ends or, if the client is detached, as soon as the job is submitted. */
    public static void run(StreamJobConfig request, Duration flushInterval, HistoryFileListenerFactory fileListeners) {
        StreamExecutionEnvironment flink = StreamExecutionEnvironment.getExecutionEnvironment();
        FlinkJobGraphBuilder.build(
                flink, FlinkJobSpec.of(UUID.randomUUID().toString(), request, flushInterval, fileListeners));
        try {
            flink.execute(FlinkJobGraphBuilder.JOB_NAME);
        } catch (Exception e) {
            throw FlinkExceptionUnwrapper.findOpenrecCause(e)
                    .orElseGet(() -> OpenrecException.because("The Flink job has ended", e));
        }
    }
}
