package dev.openrec.integration.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.integration.support.CommandResult;
import dev.openrec.integration.support.InputFileBytes;
import dev.openrec.integration.support.Sandbox;
import dev.openrec.testkit.SharedTestData;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ImportMappingTest {
    private static final String CLICKS =
            "select: {user: who.id, item: sku, time: at, price: price, type: \"'click'\"}\nwhere: sku <> 'skip'";
    private static final String RECORDS = """
  {'who':{'id':'u'},'sku':'a','at':'Oct 14, 2019 2:20 PM','price':5}
  {'who':{'id':'u'},'sku':'skip'}
  {'who':{'id':'u'},'sku':'b','at':1571062800,'price':'EUR 7'}
  {'who':{'id':'u'},'sku':'a','at':'Oct 14, 2019 2:20 PM','price':5}
  """;

    private Sandbox sandbox;

    @BeforeEach
    void newSandbox(@TempDir Path folder) {
        sandbox = new Sandbox(folder);
    }

    @ParameterizedTest
    @ValueSource(strings = {"segment", "snowplow", "ga4"})
    void theExamplesGiveAClickAndAnOrderOfTwoProducts(String source) throws IOException {
        JsonNode summary = importExample(source);

        assertThat(summary.path("filtered").asInt()).isEqualTo(1);
        assertThat(sandbox.records("hive"))
                .map(message -> Stream.of(
                                "/userId",
                                "/itemId",
                                "/type",
                                "/value",
                                "/time",
                                "/extFields/_openrecItemContext/price",
                                "/extFields/_openrecItemContext/category",
                                "/extFields/brand")
                        .map(field -> message.at("/data" + field).asText())
                        .collect(Collectors.joining(" "))
                        .strip())
                .containsExactlyInAnyOrder(
                        "a-71 kettle click 1 1740823220 39.9 Kitchen Brewco",
                        "u5 kettle buy 1 1740823560 39.9 Kitchen",
                        "u5 mug buy 2 1740823560 6.5 Kitchen");
        assertThat(sandbox.importedValues("eventId")).doesNotHaveDuplicates();
    }

    @Test
    void theDebeziumExampleRetractsACancelledAndADeletedLine() throws IOException {
        assertThat(importExample("debezium").path("notes")).isEmpty();

        assertThat(sandbox.records("hive"))
                .map(message -> message.path("operation").asText() + " "
                        + message.at("/data/eventId").asText() + " " + message.path("occurredAt"))
                .containsExactlyInAnyOrder(
                        "INSERT order-line-1 1740823560000",
                        "INSERT order-line-2 1740823560000",
                        "DELETE order-line-1 1740827000000",
                        "DELETE order-line-2 1740828000000");
    }

    @Test
    void aDryRunShowsRecordsBesideTheirMessagesAndWritesNothing() throws IOException {
        String out = importing(RECORDS, CLICKS, "--dry-run").succeeded().out();

        assertThat(out)
                .containsSubsequence(
                        "standard input line 1",
                        "\"sku\":\"a\"",
                        "Message",
                        "\"time\":\"1571062800\"",
                        "line 2",
                        "Filtered",
                        "line 3",
                        "Rejected",
                        "price: \"EUR 7\" is not a number",
                        "Would import 2 events");
        assertThat(importing(RECORDS, CLICKS, "--dry-run", "--json").json().path("preview"))
                .hasSize(4);
        assertThat(sandbox.data).doesNotExist();
    }

    @Test
    void aMisspelledFieldIsNamedEvenIfFilteredRecordsHideItsFailures() throws IOException {
        importing(RECORDS + "{'sku':'skip'}\n".repeat(1000), CLICKS.replace("who.id", "whom.id"), "--dry-run")
                .failed(
                        1,
                        "no record is valid",
                        "never found these fields: whom.id.",
                        "Rejected    user: the value is null");
    }

    @Test
    void aRejectedRecordGoesInThroughAMendedMappingAndNothingCountsTwice() throws IOException {
        String mended = CLICKS.replace("price: price", "price: \"REPLACE(price, 'EUR ', '')\"");
        importing(RECORDS, CLICKS).succeeded();

        importing(sandbox.run("rejected --print").succeeded().out(), mended).succeeded();
        importing(RECORDS, mended).succeeded();

        assertThat(Set.copyOf(sandbox.importedValues("eventId"))).hasSize(3);
    }

    @Test
    void aFileWhoseRecordsAreAllFilteredIsNoFailure() throws IOException {
        assertThat(importing("{'sku':'skip'}", CLICKS).succeeded().out()).contains("every record is filtered");

        importing(RECORDS, CLICKS).succeeded();
        assertThat(sandbox.history("event")).hasSize(2);
    }

    @Test
    void dumpsOfChangesMayOverlap() throws IOException {
        String mapping = "entity: user\nenvelope: debezium\nselect: {id: id}";
        String change = "{'id':'%s','__deleted':'false','__source_ts_ms':1700000000000}\n";

        importing(change.formatted("a") + change.formatted("b"), mapping).succeeded();
        importing(change.formatted("b") + change.formatted("c"), mapping).succeeded();
        assertThat(importing(
                                change.formatted("c").replace("false", "true").replace("000}", "001}") + "null\n",
                                mapping,
                                "--json")
                        .json()
                        .path("filtered")
                        .asInt())
                .isOne();
        importing("{'id':'a','__deleted':'true'}", mapping).failed(1, "occurredAt: a change in a file needs a time");
    }

    @Test
    void mistakesAreFoundBeforeTheInputIsOpened() throws IOException {
        sandbox.run("import no-such-file --mapping", write("select: {user: a, item: b, time: RAND()}"))
                .failed(1, "line 1: time: RAND() is not allowed");
        sandbox.run("import no-such-file --type click --mapping", write(CLICKS))
                .failed(2, "--type does not apply with --mapping");
        sandbox.run("import no-such-file --entity item --mapping", write("entity: user\nselect: {id: a}"))
                .failed(1, "is used for items");
    }

    @Test
    void aSpreadsheetsNumbersAndADumpsNullsAreReadAsInRows() throws IOException {
        String mapping = "select: {user: 'COALESCE(u, a)', item: i, time: t, price: p * 2}";
        String rows = "u;a;i;t;p\nNULL;a;x;1571062800;1.299\n\\N;a;y;1571062800;19,99\nu;a;z;1571062800;NA\n";

        assertThat(importing(rows, mapping, "--dry-run").succeeded().out())
                .contains("price: \"1.299\" could be 1.299 or 1299");
        importing(rows, mapping, "--decimal", "comma").succeeded();

        assertThat(sandbox.records("hive"))
                .map(message -> message.at("/data/userId").asText() + " "
                        + message.findPath("price").asText())
                .containsExactlyInAnyOrder("a 2598", "a 39.98", "u ");
    }

    @Test
    void onlyACellThatIsUsedAsANumberIsReadAsOne() throws IOException {
        String mapping =
                "entity: item\nselect: {id: id, tags: genres, title: p, price: 'COALESCE(none, p)', ext.share: p / 1000, ext.cost: p}";

        importing("id;genres;p\n100.200.300;12,35;1.299\n100200300;18,878;2,5\n", mapping, "--decimal", "comma")
                .succeeded();

        assertThat(sandbox.records("hive"))
                .map(message -> Stream.of("id", "tags", "title", "price", "share", "cost")
                        .map(field -> message.findPath(field).asText())
                        .collect(Collectors.joining(" ")))
                .containsExactlyInAnyOrder(
                        "100.200.300 12,35 1.299 1299 1.299 1299", "100200300 18,878 2,5 2.5 0.0025 2,5");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "1.234 EUR | REPLACE(p, ' EUR', '') | 1234",
                "1.234 EUR | SPLIT_PART(p, ' ', 1) / 1000 | 1.234",
                "EUR 1.234 | COALESCE(none, REGEXP_REPLACE(p, '[A-Z ]', '')) | 1234",
                "1,234 EUR | TRIM(LEFT(p, 6)) | 1.234",
                "1,234 | REPLACE(p, ',', '.') | 1.234",
                "1.234 | CAST(p / 1000 AS VARCHAR) | 1.234"
            })
    void aNumberThatIsCutOutOfACellKeepsTheFilesDecimalMark(String cell, String sql, String price) throws IOException {
        importing("id;p\na;" + cell + "\n", "entity: item\nselect:\n  id: id\n  price: " + sql, "--decimal", "comma")
                .succeeded();

        assertThat(sandbox.records("hive"))
                .map(message -> message.findPath("price").asText())
                .containsExactly(price);
    }

    @Test
    void theChangesOfOneMillisecondAreOrderedAcrossFiles() throws IOException {
        String change = "{'id':'%s','name':'%s','__deleted':'%s','__source_ts_ms':1700000000000}\n";
        Path parts = sandbox.folder.resolve("parts");
        InputFileBytes.write(
                parts.resolve("part-0"),
                InputFileBytes.text(change.formatted("b", "", true) + change.formatted("a", "old", false)));
        InputFileBytes.write(
                parts.resolve("part-1"),
                InputFileBytes.text(change.formatted("a", "new", false) + change.formatted("b", "back", false)));

        JsonNode summary = sandbox.run(
                        "import --json --mapping",
                        write("entity: user\nenvelope: debezium\nselect: {id: id, name: name}"),
                        parts)
                .json();

        assertThat(summary.path("deletes").asInt()).isOne();
        assertThat(sandbox.records("hive"))
                .map(message -> message.findPath("name").asText() + " " + message.path("occurredAt") + " "
                        + message.path("kafkaOffset"))
                .containsExactlyInAnyOrder(
                        " 1700000000000 1", "old 1700000000000 2", "new 1700000000000 3", "back 1700000000001 4");
    }

    @Test
    void aLastLineThatIsCutShortIsRejected() throws IOException {
        assertThat(importing(
                                "u,i,t\nu,a,2019-10-20\nu,b,2019-10-21\nu,c,2019-10-2",
                                "select: {user: u, item: i, time: t}")
                        .succeeded()
                        .out())
                .contains("Imported 2 events", "cut short");
    }

    @Test
    void neitherTheOrderOfKeysNorANullChangesAGeneratedId() throws IOException {
        importing("{'who':{'id':'u','x':1},'sku':'a','at':1571062800}", CLICKS).succeeded();
        importing("{'at':1571062800,'price':null,'sku':'a','who':{'x':1,'id':'u','y':null}}", CLICKS)
                .succeeded();

        assertThat(Set.copyOf(sandbox.importedValues("eventId"))).hasSize(1);
    }

    private JsonNode importExample(String source) {
        Path examples = SharedTestData.projectRoot().resolve("examples/mappings");
        JsonNode summary = sandbox.run(
                        "import --json --mapping",
                        examples.resolve(source + ".yaml"),
                        examples.resolve(source + ".jsonl"))
                .json();
        assertThat(summary.path("rejected").asInt()).isZero();
        return summary;
    }

    private CommandResult importing(String records, String mapping, String... options) throws IOException {
        sandbox.input = InputFileBytes.text(records);
        return sandbox.run(
                "import -",
                Stream.concat(Stream.of("--mapping", write(mapping)), Stream.of(options))
                        .toArray());
    }

    private Path write(String mapping) throws IOException {
        return Files.writeString(sandbox.folder.resolve("mapping.yaml"), mapping);
    }
}
