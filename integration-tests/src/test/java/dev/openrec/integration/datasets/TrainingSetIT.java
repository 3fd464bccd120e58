package dev.openrec.integration.datasets;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.integration.support.CommandResult;
import dev.openrec.integration.support.Sandbox;
import dev.openrec.integration.support.SparkReader;
import dev.openrec.testkit.CustomFeatureFixtures;
import dev.openrec.testkit.FeatureRecount;
import dev.openrec.testkit.RandomMessages;
import dev.openrec.testkit.SnapshotAssertions;
import dev.openrec.testkit.TestMessages;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVRecord;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TrainingSetIT {
    private static final long NOW = Sandbox.NOW;
    private static final List<String> KINDS = List.of("user", "item", "session");

    private Sandbox sandbox;
    private Path set;

    @BeforeEach
    void newFolder(@TempDir Path folder) {
        sandbox = new Sandbox(folder);
        set = folder.resolve("training [1]");
    }

    @Test
    void everyLabelHasTheRecountOfWhatWasKnownAtItsTime() throws Exception {
        sandbox.run("catalog --use", CustomFeatureFixtures.asVersion(19).writeIn(sandbox.folder))
                .succeeded();
        Map<String, FeatureRecount> recounts = new HashMap<>();
        List<String> labels = new ArrayList<>(List.of("seed,user,item,session,time"));
        for (int seed = 0; seed < 8; seed++) {
            String prefix = "s" + seed;
            RandomMessages random = new RandomMessages(seed, NOW, prefix);
            List<String> messages = random.eventsKnownOverTime(120);

            sandbox.addHistory("event/dt=" + seed + "/part", random.shuffledWithRepeats(messages));
            recounts.put(prefix, FeatureRecount.withAddedFeatures(messages));
            int labelNumber = 0;
            for (long moment : random.momentsAround(messages, 60)) {
                labelNumber++;
                // The recount works in whole seconds, so each label is at the last millisecond of a second.
                labels.add("%1$s,%1$su%2$s,%1$si%3$s,%4$s,%5$s999"
                        .formatted(
                                prefix,
                                1 + labelNumber % 3,
                                1 + labelNumber / 3 % 3,
                                labelNumber % 5 == 0 ? "" : prefix + "s" + (1 + labelNumber % 2),
                                moment));
            }
        }
        labels.add(labels.get(1));
        Path file = Files.write(sandbox.folder.resolve("labels.csv"), labels);

        JsonNode summary = sandbox.run(
                        "training-set --json --conf spark.sql.shuffle.partitions=5 --labels", file, "--to", set)
                .json();

        try (SparkReader reader = new SparkReader(sandbox.folder)) {
            List<Map<String, Object>> rows = SparkReader.rows(reader.parquet(set));
            assertThat(rows.stream()
                            .map(row -> row.values().stream()
                                    .limit(5)
                                    .map(cell -> Objects.toString(cell, ""))
                                    .collect(Collectors.joining(","))))
                    .containsExactlyElementsOf(labels.subList(1, labels.size()));
            for (Map<String, Object> row : rows) {
                Map<String, JsonNode> seen =
                        recounts.get((String) row.get("seed")).seenAt(Long.parseLong((String) row.get("time")) / 1000);
                for (String kind : KINDS) {
                    if (row.get(kind) == null) {
                        assertThat(featuresOf(kind, row).values()).isNotEmpty().containsOnlyNulls();
                    } else {
                        SnapshotAssertions.assertFeatures(
                                featuresOf(kind, row),
                                seen.get(kind + ":" + row.get(kind)),
                                row.get(kind) + " at " + row.get("time"));
                    }
                }
            }
            assertThat(summary.at("/entities/user/withEvents").asLong())
                    .isEqualTo(rows.stream()
                            .filter(row -> (Double) row.get("user_event_count") > 0)
                            .count())
                    .isGreaterThan(300);
        }
        assertThat(summary.path("junk")).isNotEmpty();
    }

    @Test
    void csvKeepsEveryRowInItsOrderAndItsOtherCellsAsTheyWere() throws Exception {
        sandbox.addHistory(
                "event/part",
                List.of(
                        TestMessages.event("e1", "u", "i", "click", NOW - 10),
                        TestMessages.insert(
                                "event",
                                0,
                                "{'userId':'u','itemId':'j','type':'buy','time':'" + NOW
                                        + "','extFields':{'_openrecItemContext':{'category':'=evil()'}}}")));
        List<String> notes = List.of("007", "-1.50", "a, \"b\"\nc", " padded ", "", "'tis", "用户", "2019-10-01");
        StringBuilder labels = new StringBuilder("Clicks of October\n\n;Shopper;ITEM_ID;when;note;;\n");
        // The labels fill three chunks, and the rows of the last one mostly name no entity.
        for (int row = 0; row < 200_010; row++) {
            String userAndItem = row < 200_000 ? "u;i" : ";";
            labels.append("%s;%s;%s;\"%s\";;\r\n"
                    .formatted(
                            row,
                            userAndItem,
                            NOW + row % 2,
                            notes.get(row % notes.size()).replace("\"", "\"\"")));
        }
        sandbox.input = labels.append("200010;u;i;2026-09-21 14:13:21;=1+1;;\n")
                .toString()
                .getBytes(UTF_8);

        CommandResult result = sandbox.run("training-set --labels - --to - --columns user=shopper,time=when,type=unused"
                        + " --features item_event_count,preferred_categories,user_event_count")
                .succeeded();

        List<CSVRecord> rows =
                CSVFormat.RFC4180.parse(new StringReader(result.out())).getRecords();
        assertThat(rows).hasSize(200_012);
        assertThat(rows.get(0))
                .containsExactly(
                        "column_1",
                        "Shopper",
                        "ITEM_ID",
                        "when",
                        "note",
                        "item_event_count",
                        "user_preferred_categories",
                        "user_event_count");
        for (int row = 0; row < 200_010; row++) {
            String own = row + "|" + (row < 200_000 ? "u|i" : "|") + "|" + (NOW + row % 2) + "|"
                    + notes.get(row % notes.size());
            String features = row >= 200_000 ? "|||" : row % 2 == 0 ? "|1||1" : "|1|'=evil()|2";
            assertThat(String.join("|", rows.get(row + 1))).isEqualTo(own + features);
        }
        assertThat(rows.get(200_011))
                .containsExactly("200010", "u", "i", "2026-09-21 14:13:21", "'=1+1", "1", "'=evil()", "2");
        assertThat(result.err()).contains("Wrote 200,011 labels with 3 features", "would run 1 cell");
    }

    @Test
    void parquetLabelsKeepTheirTypesAndAnEarlierSetIsReplaced() throws Exception {
        sandbox.addHistory(
                "event/part",
                List.of(
                        TestMessages.event("e1", "7", "17", "click", NOW - 1),
                        TestMessages.event("e2", "7", "17", "click", NOW)));
        Path sparkLabels = sandbox.folder.resolve("spark");
        try (SparkReader reader = new SparkReader(sandbox.folder)) {
            reader.spark
                    .sql(
                            "SELECT 7.00BD user_id, 17D item_id, timestamp_seconds(" + NOW
                                    + " + id) time, array(id, null) list, map('k', id) map,"
                                    + " named_struct('a', 1.50BD,  'b', array_remove(array(1), 1)) nested, X'00ff' bytes, DATE'2019-10-01' day, int(null) nothing FROM range(0, 2, 1, 2)")
                    .write()
                    .parquet(sparkLabels.toString());
        }
        // This file has the timestamp type that pandas writes, which Spark cannot read.
        Path pandasLabels = sandbox.folder.resolve("pandas.pq");
        MessageType schema = MessageTypeParser.parseMessageType(
                "message m { optional binary user (STRING); optional int64 time (TIMESTAMP(NANOS,false)); optional float weight; optional int64 tiny (DECIMAL(18,10)); }");
        try (ParquetWriter<Group> writer = ExampleParquetWriter.builder(new LocalOutputFile(pandasLabels))
                .withType(schema)
                .withExtraMetaData(Map.of("pandas", "{}", "ARROW:schema", "of fewer columns"))
                .build()) {
            writer.write(new SimpleGroup(schema)
                    .append("user", "7")
                    .append("time", NOW * 1_000_000_000 + 999_999_999)
                    .append("weight", 0.1f)
                    .append("tiny", 100L));
        }

        sandbox.run("training-set --features user_event_count --labels", pandasLabels, "--to", set)
                .succeeded();
        try (ParquetFileReader file = ParquetFileReader.open(new LocalInputFile(set.resolve("part-000000.parquet")))) {
            assertThat(file.getFileMetaData().getSchema().getFields())
                    .containsAll(schema.getFields())
                    .hasSize(5);
            assertThat(file.getFileMetaData().getKeyValueMetaData()).containsOnlyKeys("pandas");
        }
        assertThat(sandbox.run("training-set --to - --columns item= --features event_count --labels", pandasLabels)
                        .succeeded()
                        .out())
                .isEqualTo(
                        "user,time,weight,tiny,user_event_count\r\n7,2026-09-21T14:13:20.999999999,0.1,0.0000000100,1\r\n");
        sandbox.run("training-set --to - --labels", sparkLabels).failed(1, "CSV cannot hold", "\"list\"");
        Files.setPosixFilePermissions(set, PosixFilePermissions.fromString("rwx------"));
        sandbox.run("training-set --features event_count --labels", sparkLabels, "--to", set)
                .succeeded();
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(set)))
                .isEqualTo("rwx------");

        try (SparkReader reader = new SparkReader(sandbox.folder)) {
            Dataset<Row> written = reader.parquet(set).orderBy("time");
            Dataset<Row> own = written.drop("user_event_count", "item_event_count");
            assertThat(own.schema()).isEqualTo(reader.parquet(sparkLabels).schema());
            assertThat(own.toJSON().collectAsList())
                    .isEqualTo(
                            reader.parquet(sparkLabels).orderBy("time").toJSON().collectAsList());
            assertThat(written.select("user_event_count", "item_event_count").collectAsList())
                    .hasToString("[[1.0,1.0], [2.0,2.0]]");
        }
        assertThat(sandbox.folder.toFile().list()).noneMatch(name -> name.startsWith("."));
    }

    @Test
    void aLabelSeesOnlyWhatWasSentByItsMillisecond() throws Exception {
        String click = "{'eventId':'%s','userId':'u','itemId':'i','time':'" + (NOW - 60) + "'}";
        sandbox.addHistory(
                "event/part",
                List.of(
                        TestMessages.insert("event", NOW * 1000, click.formatted("a")),
                        TestMessages.insert("event", NOW * 1000 + 300, click.formatted("b")),
                        TestMessages.delete("event", NOW * 1000 + 700, click.formatted("a")),
                        TestMessages.event("of the same second", "u", "i", "click", NOW)));
        List<String> times = List.of(
                NOW * 1000 - 1 + "",
                NOW + "",
                NOW + ".2999",
                NOW + ".3",
                NOW * 1000 + 699 + ".9",
                "2026-09-21T14:13:20.700Z",
                NOW + 1 + "");

        assertThat(userEventCounts(times.stream().map(time -> "u," + time).toList()))
                .containsExactly("0", "1", "1", "2", "2", "1", "2");
    }

    @Test
    void aNumericIdMatchesItsEventsWithOrWithoutADecimalPoint() throws Exception {
        sandbox.importing("user,item,time\n17.0,5,1700000000\n17,6,1700000001\n18.0,5,1700000002\n", "")
                .succeeded();
        sandbox.addHistory(
                "event/part",
                List.of(
                        TestMessages.event("of an earlier release", "19.0", "5", "click", 1700000003),
                        TestMessages.event("of nobody", "nan", "5", "click", 1700000004)));

        assertThat(userEventCounts(Stream.of("17", "17.0", "18", "19", "19.0", "018", "nan")
                        .map(user -> user + "," + NOW)
                        .toList()))
                .containsExactly("2", "2", "1", "1", "1", "0", "");
    }

    /** Returns the user's event count for each label, which is a user and a time. */
    private List<String> userEventCounts(List<String> labels) {
        sandbox.input = ("user,time\n" + String.join("\n", labels) + "\n").getBytes(UTF_8);
        return sandbox.run("training-set --labels - --to - --features user_event_count")
                .succeeded()
                .out()
                .lines()
                .skip(1)
                .map(row -> row.substring(row.lastIndexOf(',') + 1))
                .toList();
    }

    private static Map<String, Object> featuresOf(String kind, Map<String, Object> row) {
        Map<String, Object> features = new HashMap<>();
        row.forEach((column, value) -> {
            if (column.startsWith(kind + "_")) {
                features.put(column.substring(kind.length() + 1), value);
            }
        });
        return features;
    }
}
