package dev.openrec.rebuild.spark;

import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Finds the jars that executors need: those of openrec's modules, and the libraries that tasks use and Spark lacks. */
final class SparkExecutorJars {
    /** One class of each library. The jar for spark-submit must bundle the same libraries. */
    private static final List<String> LIBRARY_CLASSES = List.of(
            "com.fasterxml.sort.Sorter",
            "org.apache.commons.csv.CSVFormat",
            "redis.clients.jedis.Jedis",
            "redis.clients.authentication.core.Token",
            "org.apache.commons.pool2.ObjectPool",
            "org.json.JSONObject",
            "org.apache.hadoop.hbase.TableName",
            "io.opentelemetry.api.OpenTelemetry",
            "io.opentelemetry.context.Context",
            "io.opentelemetry.semconv.HttpAttributes");

    private SparkExecutorJars() {}

    /**
     * Every module's jar is sent, including that of the command line: a task's error message needs it to name flags.
     */
    static Stream<String> all() {
        return Stream.concat(
                jarsWith("dev/openrec/", SparkExecutorJars.class.getClassLoader()),
                LIBRARY_CLASSES.stream().map(SparkExecutorJars::jarOf));
    }

    static String jarOf(String className) {
        return jarsWith(className.replace('.', '/') + ".class", SparkExecutorJars.class.getClassLoader())
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("No jar holds " + className));
    }

    /** Returns the URLs of the jars that hold an entry. Commas are escaped, since Spark splits its lists at them. */
    static Stream<String> jarsWith(String entry, ClassLoader loader) {
        return loader.resources(entry)
                .filter(url -> url.getProtocol().equals("jar"))
                .map(url -> StringUtils.substringBeforeLast(url.getPath(), "!/").replace(",", "%2C"));
    }
}
