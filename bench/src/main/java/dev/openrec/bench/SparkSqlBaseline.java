package dev.openrec.bench;

import org.apache.spark.sql.SparkSession;

/**
 * The baseline for {@code rebuild}: counts live events with Spark SQL, and prints the total. The arguments are the
 * folder of events and a scratch folder.
 */
final class SparkSqlBaseline {
    private static final String ENVELOPE = """
            schemaVersion INT, entityType STRING, operation STRING, occurredAt BIGINT,
            data STRUCT<eventId: STRING, userId: STRING, itemId: STRING, scene: STRING, type: STRING, value: STRING,
              time: STRING, extFields: STRUCT<_openrecItemContext: STRUCT<category: STRING, subcategory: STRING, price: DOUBLE>>>
            """;

    /** The query reads history once, and Spark parses only the five fields that the query uses. */
    private static final String COUNTS = """
            SELECT userId, itemId, count(*) AS events
            FROM (
              SELECT data.userId, data.itemId, operation,
                row_number() OVER (PARTITION BY data.eventId ORDER BY occurredAt DESC, operation) AS place
              FROM history)
            WHERE place = 1 AND operation <> 'DELETE'
            GROUP BY GROUPING SETS ((userId), (itemId))
            """;

    private SparkSqlBaseline() {}

    public static void main(String[] args) {
        SparkSession spark = SparkSession.builder()
                .master("local[*]")
                .config("spark.ui.enabled", false)
                .config("spark.driver.host", "127.0.0.1")
                .config("spark.driver.bindAddress", "127.0.0.1")
                .config("spark.local.dir", args[1])
                .config("spark.sql.warehouse.dir", args[1])
                .getOrCreate();
        spark.read().schema(ENVELOPE).json(args[0]).createOrReplaceTempView("history");
        System.out.println(spark.sql(COUNTS).collectAsList().stream()
                .filter(row -> !row.isNullAt(0))
                .mapToLong(row -> row.getLong(2))
                .sum());
        spark.stop();
    }
}
