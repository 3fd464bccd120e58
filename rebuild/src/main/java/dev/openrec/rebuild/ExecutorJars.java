package dev.openrec.rebuild;

import dev.openrec.core.feature.Catalog;
import dev.openrec.stores.files.Location;
import java.util.stream.Stream;

/** Our own jars, and those of the libraries that tasks use and Spark lacks. Each is known by one of its classes. */
final class ExecutorJars {
    private ExecutorJars() {}

    static Stream<String> of(Class<?> job) {
        return Stream.of(
                        ExecutorJars.class.getName(),
                        job.getName(),
                        Location.class.getName(),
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
                .map(ExecutorJars::jarOf);
    }

    /** As a URL that can stand in one of Spark's lists. */
    static String jarOf(String className) {
        try {
            return Class.forName(className, false, ExecutorJars.class.getClassLoader())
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
