package dev.openrec.rebuild;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.Progress;
import dev.openrec.stores.files.Location;
import dev.openrec.stores.folder.Workspace;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.spark.SparkException;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;

/** A Spark session set up for one job, whose failures come out as one readable line. */
public final class Cluster implements AutoCloseable {
    private static final long HISTORY_BYTES_PER_PARTITION = 64 << 20;

    private static final String SHUFFLE_PARTITIONS = "spark.sql.shuffle.partitions";
    private static final long SETTLING_MILLIS = 1000;

    /** How Spark words the end of an executor that ran out of memory. */
    private static final String EXECUTOR_OUT_OF_MEMORY = "exited with code 52";

    private final SparkSession spark;
    private final ExecutorWatch watch;
    private final int chosenPartitions;
    private int cores;
    private int partitions;

    private Cluster(SparkSession spark, Progress progress) {
        this.spark = spark;
        this.chosenPartitions = spark.sparkContext().getConf().getInt(SHUFFLE_PARTITIONS, 0);
        this.watch = new ExecutorWatch(spark.sparkContext(), progress);
        spark.sparkContext().addSparkListener(new StepListener(progress));
    }

    /** Returns once there are executors to size the job by, which see the workspace and any {@code histories}. */
    public static Cluster start(
            Class<?> job,
            SparkSetup setup,
            Workspace workspace,
            List<Location> histories,
            long inputBytes,
            Progress progress)
            throws IOException {
        Location scratch = workspace.scratch();
        progress.advance("Starting Spark", 0, 0);
        StandaloneMaster.checkListening(setup.master());
        SparkSession spark = null;
        Cluster cluster = null;
        try {
            spark = SparkSession.builder()
                    .config(setup.confFor(job, scratch, progress))
                    .getOrCreate();
            cluster = new Cluster(spark, progress);
            cluster.sizeFor(inputBytes);
            if (!cluster.isLocal()) {
                SharedFolders.check(cluster, histories, workspace);
            }
            return cluster;
        } catch (Exception e) {
            if (cluster != null) {
                cluster.close();
            } else if (spark != null) {
                spark.stop();
            }
            throw explain("Cannot start Spark on " + setup.master(), e);
        }
    }

    public JavaSparkContext context() {
        return JavaSparkContext.fromSparkContext(spark.sparkContext());
    }

    public SparkSession spark() {
        return spark;
    }

    int partitions() {
        return partitions;
    }

    /** As at the start, so that what is divided by it stays right when executors come and go. */
    int cores() {
        return cores;
    }

    boolean isLocal() {
        return spark.sparkContext().isLocal();
    }

    int partitionsFor(long historyBytes) {
        return chosenPartitions > 0
                ? chosenPartitions
                : (int) Math.max(cores, Math.min(10_000, historyBytes / HISTORY_BYTES_PER_PARTITION));
    }

    /** Brings rows with the same key together, sorted by the key and then by {@code order}. Sorts spill to disk. */
    public Dataset<Row> grouped(Dataset<Row> rows, Column key, Column... order) {
        return grouped(rows, partitions, key, order);
    }

    static Dataset<Row> grouped(Dataset<Row> rows, int partitions, Column key, Column... order) {
        Column[] sort = Stream.concat(Stream.of(key), Stream.of(order)).toArray(Column[]::new);
        return rows.repartition(partitions, key).sortWithinPartitions(sort);
    }

    /** Rows as Spark holds them, which saves converting every field. Each is good only until the next is asked for. */
    public static JavaRDD<InternalRow> rowsOf(Dataset<Row> rows) {
        return rows.queryExecution().toRdd().toJavaRDD();
    }

    public Dataset<Row> frameOf(JavaRDD<InternalRow> rows, StructType schema) {
        return ((org.apache.spark.sql.classic.SparkSession) spark).internalCreateDataFrame(rows.rdd(), schema, false);
    }

    /** One folder of Parquet files. Spark would take brackets and stars in its name for a pattern, unless told not to. */
    public Dataset<Row> read(Location folder, StructType schema) {
        return spark.read().schema(schema).option("__globPaths__", false).parquet(folder.text());
    }

    /** Runs a task on each partition. One that Spark runs twice still gives one result. */
    public static <T, R extends Serializable> List<R> collect(JavaRDD<T> input, Task<T, R> task) {
        return input.mapPartitions(partition -> List.of(task.run(partition)).iterator())
                .collect();
    }

    boolean isStopped() {
        return spark.sparkContext().isStopped();
    }

    /** Runs Spark actions under one name in the progress bar. */
    public <T> T step(String name, Callable<T> actions) {
        spark.sparkContext().setLocalProperty(StepListener.STEP, name);
        try {
            return actions.call();
        } catch (Exception e) {
            if (isStopped()) {
                throw new OpenrecException(
                        watch.complaint()
                                .orElse("Spark stopped: the master "
                                        + spark.sparkContext().master()
                                        + " cannot be reached, or the job was ended. --verbose shows Spark's log."),
                        e);
            }
            if (!isLocal() && e instanceof SparkException && isOutOfMemory(e)) {
                throw new OpenrecException(
                        "An executor ran out of memory. Give it more, for example with --conf spark.executor.memory=4g.",
                        e);
            }
            throw explain(name + " failed", e);
        }
    }

    @Override
    public void close() {
        watch.close();
        spark.stop();
    }

    private void sizeFor(long historyBytes) {
        cores = isLocal() ? context().defaultParallelism() : step("Waiting for executors", this::awaitCores);
        partitions = partitionsFor(historyBytes);
        spark.conf().set(SHUFFLE_PARTITIONS, partitions);
    }

    /** Executors come one by one, and Spark does not say how many are on their way. Some clusters wait for a task. */
    private int awaitCores() throws InterruptedException {
        watch.start();
        context().parallelize(List.of(0), 1).count();
        int before;
        do {
            before = context().defaultParallelism();
            Thread.sleep(SETTLING_MILLIS);
        } while (context().defaultParallelism() > before);
        return before;
    }

    private static boolean isOutOfMemory(Exception failure) {
        return failure.getCause() instanceof OutOfMemoryError
                || String.valueOf(failure.getMessage()).contains(EXECUTOR_OUT_OF_MEMORY);
    }

    private static OpenrecException explain(String whatFailed, Exception failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof OpenrecException explained) {
                return explained;
            }
            if (cause instanceof OutOfMemoryError) {
                return OpenrecException.outOfMemory(failure);
            }
        }
        return OpenrecException.because(whatFailed, failure);
    }
}
