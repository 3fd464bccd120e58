package dev.openrec.rebuild.spark;

import dev.openrec.core.ProgressListener;
import dev.openrec.history.files.FileLocation;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.apache.spark.util.Utils;

/**
 * Where Spark runs, and with which settings. Ours give way to the JVM's {@code spark.*} properties, which is how
 * spark-submit hands over its own, and those to {@code conf}.
 */
public record SparkSettings(String master, Map<String, String> conf) {
    public static final String MASTER = "spark.master";

    private static final String HADOOP = "spark.hadoop.";
    private static final String NAME = "spark.app.name";
    private static final String JARS = "spark.jars";
    private static final String REDACTION = "spark.redaction.regex";

    /** Kryo cannot carry records, and a file that is passed over would give wrong features. */
    private static final Map<String, String> REQUIRED_SETTINGS = Map.of(
            "spark.serializer", "org.apache.spark.serializer.JavaSerializer",
            "spark.sql.files.ignoreCorruptFiles", "false",
            "spark.sql.files.ignoreMissingFiles", "false");

    /** The master that spark-submit chose, if it started this process. */
    public static Optional<String> sparkSubmitMaster() {
        return Optional.ofNullable(System.getProperty("spark.app.submitTime")).map(time -> System.getProperty(MASTER));
    }

    /** Hands {@code spark.hadoop.*} to openrec's own Hadoop client. Call it before any file is opened. */
    public void configureHadoop() {
        configureHadoop(userSettings());
    }

    /** The JVM's properties, and {@code conf} over them. */
    public Map<String, String> userSettings() {
        Map<String, String> given = new HashMap<>();
        System.getProperties().stringPropertyNames().forEach(key -> given.put(key, System.getProperty(key)));
        given.putAll(conf);
        return given;
    }

    /** With the jar of one more library that tasks use, unless it is for spark-submit to send. */
    public SparkSettings withJarOf(String className) {
        if (isLocal() || sparkSubmitMaster().isPresent()) {
            return this;
        }
        Map<String, String> more = new HashMap<>(conf);
        more.put(JARS, SparkExecutorJars.jarOf(className) + "," + userSettings().getOrDefault(JARS, ""));
        return new SparkSettings(master, more);
    }

    static void configureHadoop(Map<String, String> sparkSettings) {
        sparkSettings.forEach((key, value) -> {
            if (key.startsWith(HADOOP)) {
                FileLocation.configureHadoop(key.substring(HADOOP.length()), value);
            }
        });
    }

    /** Without the settings, which may hold secrets. */
    @Override
    public String toString() {
        return master;
    }

    boolean isLocal() {
        return master.equals("local") || master.startsWith("local[");
    }

    SparkConf confFor(Class<?> job, FileLocation scratch, ProgressListener progress) {
        SparkConf all = new SparkConf();
        String submittedJars = sparkSubmitMaster().isPresent() ? all.get(JARS, "") : "";
        conf.forEach(all::set);
        all.setMaster(master);
        // Unless it is given a name, spark-submit takes that of the jar or the main class.
        if (!all.contains(NAME) || all.get(NAME).matches("dev\\.openrec\\..*|.*\\.jar")) {
            all.setAppName("openrec " + job.getSimpleName().toLowerCase(Locale.ROOT));
        }
        addDefaults(all, scratch);
        // The UI and the event log show the command line, which may hold a URL with a password.
        all.set(REDACTION, "sun\\.java\\.command|" + all.get(REDACTION, "(?i)secret|password|token|access[.]?key"));
        REQUIRED_SETTINGS.forEach((key, value) -> {
            if (!all.get(key, value).equalsIgnoreCase(value)) {
                progress.note("The given " + key + " is not used: openrec needs " + value + ".");
            }
            all.set(key, value);
        });
        if (isLocal()) {
            keepLocal(all, scratch);
        } else {
            addTo(
                    all,
                    JARS,
                    sparkSubmitMaster().isPresent() ? Stream.of(submittedJars.split(",")) : SparkExecutorJars.of(job));
            addTo(all, "spark.plugins", Stream.of(HadoopSettingsSparkPlugin.class.getName()));
        }
        return all;
    }

    private static void addDefaults(SparkConf all, FileLocation scratch) {
        all.setIfMissing("spark.ui.enabled", "false")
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
        FileLocation.HADOOP_SETTINGS.forEach((key, value) -> all.setIfMissing(HADOOP + key, value));
    }

    private static void keepLocal(SparkConf all, FileLocation scratch) {
        Utils.setCustomHostname("localhost");
        if (!all.contains("spark.driver.host") && !all.contains("spark.driver.bindAddress")) {
            all.set("spark.driver.host", "127.0.0.1").set("spark.driver.bindAddress", "127.0.0.1");
        }
        // Otherwise a task that runs out of memory ends the process without a word.
        all.setIfMissing("spark.executor.killOnFatalError.depth", "0");
        // In the workspace, the next run clears what a killed one spilled. Spark splits this setting at commas.
        if (!scratch.text().contains(",")) {
            all.setIfMissing("spark.local.dir", scratch.resolve("spark").file().toString());
        }
    }

    private static void addTo(SparkConf all, String list, Stream<String> ours) {
        all.set(
                list,
                Stream.concat(ours, Stream.of(all.get(list, "").split(",")))
                        .filter(entry -> !entry.isBlank())
                        .distinct()
                        .collect(Collectors.joining(",")));
    }
}
