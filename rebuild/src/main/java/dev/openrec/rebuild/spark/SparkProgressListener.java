package dev.openrec.rebuild.spark;

import dev.openrec.core.ProgressListener;
import java.util.HashSet;
import java.util.Set;
import org.apache.spark.ExecutorLostFailure;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerJobStart;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.scheduler.StageInfo;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Reports a Spark job's finished tasks as progress, and notes each executor that is lost while it runs a task. Spark
 * calls this listener from one thread.
 */
final class SparkProgressListener extends SparkListener {
    static final String STEP_PROPERTY = "openrec.step";

    private final ProgressListener progress;
    private final Set<String> lostExecutors = new HashSet<>();
    private String step = "";
    private long done;
    private long total;

    SparkProgressListener(ProgressListener progress) {
        this.progress = progress;
    }

    @Override
    public void onJobStart(SparkListenerJobStart job) {
        step = job.properties().getProperty(STEP_PROPERTY, step);
        done = 0;
        total = CollectionConverters.asJava(job.stageInfos()).stream()
                .mapToLong(StageInfo::numTasks)
                .sum();
        progress.advance(step, done, total);
    }

    @Override
    public void onTaskEnd(SparkListenerTaskEnd task) {
        if (task.taskInfo().successful()) {
            done = Math.min(done + 1, total);
            progress.advance(step, done, total);
        } else if (task.reason() instanceof ExecutorLostFailure failure && lostExecutors.add(failure.execId())) {
            progress.note(step + ": executor " + failure.execId() + " on "
                    + task.taskInfo().host() + " was lost. Spark does its work again.");
        }
    }
}
