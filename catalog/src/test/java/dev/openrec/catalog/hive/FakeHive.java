package dev.openrec.catalog.hive;

import dev.openrec.history.files.FileLocation;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Answers statements about one table as HiveServer2 does, and records the statements that it receives. */
final class FakeHive implements HiveStatementRunner {
    static final String TEXT_TABLE = """
            CREATE EXTERNAL TABLE `db`.`event_entity`(
              `json` string)
            PARTITIONED BY (\s
              `dt` string)
            ROW FORMAT SERDE\s
              'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe'\s
            STORED AS INPUTFORMAT\s
              'org.apache.hadoop.mapred.TextInputFormat'\s
            LOCATION
              'hdfs://nn:8020/history/event'
            TBLPROPERTIES (
              'bucketing_version'='2')
            """;

    final List<String> statements = new ArrayList<>();
    final List<String> partitions = new ArrayList<>();

    /** The answer to SHOW CREATE TABLE; null if there is no table. */
    String definition = TEXT_TABLE;

    /** The answer to DESCRIBE FORMATTED, for any partition. */
    List<String> partitionDescription = List.of();

    static HiveTableDefinition textTable(Path folder) {
        return new HiveTableDefinition(
                "db",
                "event_entity",
                List.of("json string"),
                HiveTableDefinition.Storage.TEXTFILE,
                FileLocation.of(folder.toFile()),
                "hdfs://nn/history/event");
    }

    @Override
    public Optional<List<String>> query(String sql) {
        statements.add(sql);
        if (definition == null) {
            return Optional.empty();
        } else if (sql.startsWith("SHOW CREATE TABLE")) {
            return Optional.of(definition.lines().toList());
        } else if (sql.startsWith("SHOW PARTITIONS")) {
            return Optional.of(partitions.stream()
                    .filter(name -> !sql.contains("PARTITION (") || sql.contains(name.substring("dt=".length())))
                    .toList());
        }
        return Optional.of(sql.startsWith("DESCRIBE") ? partitionDescription : List.of());
    }
}
