package dev.openrec.rebuild;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.Progress;
import dev.openrec.core.feature.Catalog;
import dev.openrec.stores.files.Location;
import java.io.Serializable;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.Utils;

/** A Spark session set up for one job, whose failures come out as one readable line. */
final class Cluster implements AutoCloseable {
    private static final long HISTORY_BYTES_PER_PARTITION = 64 << 20;

    private final SparkSession spark;

    private final int partitions;

    private Cluster(SparkSession spark, long historyBytes, Progress progress) {
        this.spark = spark;
        spark.sparkContext().addSparkListener(new StepListener(progress));
        this.partitions = partitionsFor(historyBytes);
        spark.conf().set("spark.sql.shuffle.partitions", partitions);
    }

    static Cluster start(Class<?> job, String master, Location scratch, long historyBytes, Progress progress) {
        progress.advance("Starting Spark", 0, 0);
        SparkConf conf = new SparkConf()
                .setAppName("openrec " + job.getSimpleName().toLowerCase(Locale.ROOT))
                .setMaster(master)
                .setIfMissing("spark.ui.enabled", "false")
                // The UI and the event log show the command line, which may hold a URL with a password.
                .setIfMissing("spark.redaction.regex", "(?i)secret|password|token|access[.]?key|sun\\.java\\.command")
                .setIfMissing(
                        "spark.sql.warehouse.dir", scratch.resolve("warehouse").text())
                // Partitions are sized from history already, and planning each stage again only costs time.
                .setIfMissing("spark.sql.adaptive.enabled", "false")
                .setIfMissing("spark.sql.artifact.isolation.enabled", "false")
                // Sorts spill sooner, which leaves room for a hot entity's snapshot.
                .setIfMissing("spark.memory.fraction", "0.4")
                // Its Java binding is native both ways, unlike that of LZ4.
                .setIfMissing("spark.io.compression.codec", "snappy")
                // A row can hold a message of 1 MiB.
                .setIfMissing("spark.sql.parquet.columnarReaderBatchSize", "128");
        Location.HADOOP_SETTINGS.forEach((key, value) -> conf.set("spark.hadoop." + key, value));
        if (master.equals("local") || master.startsWith("local[")) {
            keepLocal(conf, scratch);
        } else {
            conf.setIfMissing("spark.jars", jarsForExecutors(job));
        }
        try {
            return new Cluster(SparkSession.builder().config(conf).getOrCreate(), historyBytes, progress);
        } catch (Exception e) {
            throw explain("Cannot start Spark on " + master, e);
        }
    }

    JavaSparkContext context() {
        return JavaSparkContext.fromSparkContext(spark.sparkContext());
    }

    SparkSession spark() {
        return spark;
    }

    int partitions() {
        return partitions;
    }

    int partitionsFor(long historyBytes) {

        return (int) Math.max(
                spark.sparkContext().defaultParallelism(),
                Math.min(10_000, historyBytes / HISTORY_BYTES_PER_PARTITION));
    }

    /** Brings rows with the same key together, sorted by the key and then by {@code order}. Sorts spill to disk. */
    Dataset<Row> grouped(Dataset<Row> rows, Column key, Column... order) {
        return grouped(rows, partitions, key, order);
    }

    static Dataset<Row> grouped(Dataset<Row> rows, int partitions, Column key, Column... order) {
        Column[] sort = Stream.concat(Stream.of(key), Stream.of(order)).toArray(Column[]::new);
        return rows.repartition(partitions, key).sortWithinPartitions(sort);
    }

    /** Rows as Spark holds them, which saves converting every field. Each is good only until the next is asked for. */
    static JavaRDD<InternalRow> rowsOf(Dataset<Row> rows) {
        return rows.queryExecution().toRdd().toJavaRDD();
    }

    Dataset<Row> frameOf(JavaRDD<InternalRow> rows, StructType schema) {
        return ((org.apache.spark.sql.classic.SparkSession) spark).internalCreateDataFrame(rows.rdd(), schema, false);
    }

    /** Runs a task on each partition. One that Spark runs twice still gives one result. */
    static <T, R extends Serializable> List<R> collect(JavaRDD<T> input, Task<T, R> task) {
        return input.mapPartitions(partition -> List.of(task.run(partition)).iterator())
                .collect();
    }

    boolean isStopped() {
        return spark.sparkContext().isStopped();
    }

    /** Runs Spark actions under one name in the progress bar. */
    <T> T step(String name, Callable<T> actions) {
        spark.sparkContext().setLocalProperty(StepListener.STEP, name);
        try {
            return actions.call();
        } catch (Exception e) {
            if (isStopped()) {
                throw new OpenrecException(
                        "Spark stopped: the master " + spark.sparkContext().master()
                                + " cannot be reached, or the job was ended. --verbose shows Spark's log.",
                        e);
            }
            throw explain(name + " failed", e);
        }
    }

    @Override
    public void close() {
        spark.stop();
    }

    private static void keepLocal(SparkConf conf, Location scratch) {
        Utils.setCustomHostname("localhost");
        conf.set("spark.driver.host", "127.0.0.1").set("spark.driver.bindAddress", "127.0.0.1");
        // Otherwise a task that runs out of memory ends the process without a word.
        conf.set("spark.executor.killOnFatalError.depth", "0");
        // In the workspace, the next run clears what a killed one spilled. Spark splits this setting at commas.
        if (!scratch.text().contains(",")) {
            conf.setIfMissing("spark.local.dir", scratch.resolve("spark").file().toString());
        }
    }

    /** Our own jars, and those of the libraries that tasks use and Spark lacks. */
    private static String jarsForExecutors(Class<?> job) {
        return Stream.of(
                        Cluster.class.getName(),
                        job.getName(),
                        Location.class.getName(),
                        Catalog.class.getName(),
                        "redis.clients.jedis.Jedis",
                        "redis.clients.authentication.core.Token",
                        "org.json.JSONObject",
                        "com.fasterxml.sort.Sorter",
                        "org.apache.hadoop.hbase.TableName",
                        "io.opentelemetry.api.OpenTelemetry",
                        "io.opentelemetry.context.Context",
                        "io.opentelemetry.semconv.HttpAttributes")
                .map(Cluster::jarOf)
                .distinct()
                .collect(Collectors.joining(","));
    }

    private static String jarOf(String className) {
        try {
            return Class.forName(className)
                    .getProtectionDomain()
                    .getCodeSource()
                    .getLocation()
                    .toString();
        } catch (ClassNotFoundException e) {
            throw new IllegalStateException(e);
        }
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
