package dev.openrec.rebuild.spark;

import dev.openrec.core.feature.Catalog;
import dev.openrec.history.files.FileLocation;
import java.util.stream.Stream;

/** Our own jars, and those of the libraries that tasks use and Spark lacks. Each is known by one of its classes. */
final class SparkExecutorJars {
    private SparkExecutorJars() {}

    static Stream<String> of(Class<?> job) {
        return Stream.of(
                        SparkExecutorJars.class.getName(),
                        job.getName(),
                        FileLocation.class.getName(),
                        Catalog.class.getName(),
                        "com.fasterxml.sort.Sorter",
                        "org.apache.commons.csv.CSVFormat",
                        "redis.clients.jedis.Jedis",
                        "redis.clients.authentication.core.Token",
                        "org.apache.commons.pool2.ObjectPool",
                        "org.json.JSONObject",
                        "org.apache.hadoop.hbase.TableName",
                        "io.opentelemetry.api.OpenTelemetry",
                        "io.opentelemetry.context.Context",
                        "io.opentelemetry.semconv.HttpAttributes")
                .map(SparkExecutorJars::jarOf);
    }

    /** As a URL that can stand in one of Spark's lists. */
    static String jarOf(String className) {
        try {
            return Class.forName(className, false, SparkExecutorJars.class.getClassLoader())
                    .getProtectionDomain()
                    .getCodeSource()
                    .getLocation()
                    .toString()
                    .replace(",", "%2C");
        } catch (ClassNotFoundException e) {
            throw new IllegalStateException(e);
        }
    }
}
