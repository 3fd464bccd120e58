package dev.openrec.rebuild.spark;

import java.io.File;
import org.apache.spark.SparkFiles;
import org.apache.spark.TaskContext;
import org.apache.spark.util.TaskCompletionListener;

/** Gives code that runs on an executor access to the resources of its Spark task. */
public final class CurrentSparkTask {
    private CurrentSparkTask() {}

    /** Returns a local folder for spill files. Spark deletes the folder when the application ends. */
    public static File scratchFolder() {
        return new File(SparkFiles.getRootDirectory());
    }

    /** Runs the action when the task ends, even if the task fails or leaves its input unread. */
    public static void onCompletion(Runnable action) {
        TaskContext.get().addTaskCompletionListener((TaskCompletionListener) task -> action.run());
    }
}
