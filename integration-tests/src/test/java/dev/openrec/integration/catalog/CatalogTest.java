package dev.openrec.integration.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.core.Digests;
import dev.openrec.integration.support.CommandResult;
import dev.openrec.integration.support.Sandbox;
import dev.openrec.testkit.FreePorts;
import dev.openrec.testkit.TestCatalogBuilder;
import dev.openrec.testkit.TestJson;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Covers the parts of the {@code catalog} command that need no server. */
class CatalogTest {
    private static final String CLICKS =
            "'aggregation':{'operator':'count','window_seconds':259200,'filter':{'type':'click'}}";

    private Sandbox sandbox;

    @BeforeEach
    void sandbox(@TempDir Path folder) throws IOException {
        sandbox = new Sandbox(folder);
        Files.createDirectories(sandbox.data);
    }

    @Test
    void theOriginalCatalogIsCleanAndSkippedChecksAreListed() {
        CommandResult result = sandbox.run(
                "catalog --check --catalog", TestCatalogBuilder.original(), "--against", TestCatalogBuilder.original());

        assertThat(result.succeeded().out())
                .contains(
                        "140 online behaviour features",
                        "no --redis",
                        "no --hive",
                        "has no current generation",
                        "No drift.");
        sandbox.run("catalog --check --against", TestCatalogBuilder.original()).succeeded();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            user.event_count_7d         | /aggregation/window_seconds | 60      | window_seconds is 60, not 604800
            item.event_click_count      | /aggregation/filter/type    | 'buy'   | filter.type is "buy", not "click"
            session.event_value_sum     | /aggregation/operator       | 'mean'  | operator is "mean", not "sum"
            user.event_count            | /value_type                 | 'int64' | value_type is "int64"
            user.event_ctr              | /aggregation/numerator_type | 'buy'   | numerator_type is "buy"
            user.preferred_categories   | /aggregation/weights/click  | 2       | weights.click is 2, not 1
            user.event_buy_price_mean_1d | /aggregation/window_seconds | 7      | window_seconds is 7, not 86400
            """)
    void aChangedBuiltInFeatureIsReported(String id, String path, String value, String detail) throws IOException {
        TestCatalogBuilder catalog = TestCatalogBuilder.asVersion(19).set(id, path, value);

        CommandResult result = check(catalog);

        assertThat(result.findings()).containsExactly("built-in-changed " + id, "same-definition-version " + id);
        assertThat(result.foundFaults().json().at("/findings/0/detail").asText())
                .contains(detail);
        assertThat(check(catalog.set(id, "/definition_version", "9")).findings())
                .containsExactly("built-in-changed " + id);
    }

    @Test
    void everyFindingComesWithItsRemedy() throws IOException {
        TestCatalogBuilder catalog = TestCatalogBuilder.asVersion(18)
                .remove("item.event_ctr")
                .set("user.event_ctr", "/materialization/online", "false")
                .set("user.event_price_std", "/definition_version", "2")
                .add("user.median", "'aggregation':{'operator':'median'}")
                .add("user.event_count_90d", "'aggregation':{'operator':'count','window_seconds':7776000}")
                .add("user.copied", "'id':'user.event_count'");

        assertThat(check(catalog).findings())
                .containsExactlyInAnyOrder(
                        "built-in-gone item.event_ctr",
                        "built-in-gone user.event_ctr",
                        "built-in-changed user.event_price_std",
                        "cannot-compute user.median",
                        "wrong-refresh user.event_count_90d",
                        "declared-twice user.copied",
                        "version-reused catalog_version 18");
        assertThat(sandbox.run("catalog --check --catalog", catalog.writeIn(sandbox.folder))
                        .foundFaults()
                        .out())
                .contains(
                        "user.median: aggregation.operator",
                        "Use count, sum",
                        "Set catalog_version to 19",
                        "Drift: 7 findings.");
    }

    @Test
    void aRecordedVersionCannotBeReusedWithAnotherMeaning() throws IOException {
        use(TestCatalogBuilder.asVersion(19).add("user.clicks", CLICKS)).succeeded();
        sandbox.run("catalog --use built-in").succeeded();

        assertThat(check(TestCatalogBuilder.asVersion(19)).findings())
                .containsExactly("version-reused catalog_version 19");
        TestCatalogBuilder longer = TestCatalogBuilder.asVersion(20)
                .add("user.clicks", CLICKS)
                .set("user.clicks", "/aggregation/window_seconds", "9");
        assertThat(check(longer).findings()).containsExactly("same-definition-version user.clicks");
        check(longer.set("user.clicks", "/definition_version", "2")
                        .set("user.event_click_rate", "/definition_version", "2.00")
                        .set("user.event_count", "/description", "'Other words.'"))
                .succeeded();
        assertThat(check(longer.set("item.content_age_hours", "/aggregation/expression", "'1'"))
                        .findings())
                .containsExactly("same-definition-version item.content_age_hours");
    }

    @Test
    void aCopyIsComparedFeatureByFeature() throws IOException {
        Path copy = TestCatalogBuilder.asVersion(17)
                .remove("item.event_ctr")
                .set("user.event_count_7d", "/aggregation/window_seconds", "60")
                .set("user.age", "/description", "'Years.'")
                .add("user.clicks", CLICKS)
                .writeIn(sandbox.folder);
        List<String> behaviourFindings = List.of(
                "copy-differs " + copy,
                "copy-differs item.event_ctr",
                "copy-differs user.event_count_7d",
                "copy-differs user.clicks");

        assertThat(sandbox.run("catalog --check --json --against", copy).findings())
                .containsExactlyInAnyOrderElementsOf(behaviourFindings);
        assertThat(sandbox.run("catalog --check --json --catalog", TestCatalogBuilder.original(), "--against", copy)
                        .findings())
                .hasSize(5)
                .containsAll(behaviourFindings)
                .contains("copy-differs user.age");
    }

    @Test
    void aDifferenceOnlyInFormattingIsReportedAsSuch() throws IOException {
        Path windows = Files.writeString(
                sandbox.folder.resolve("windows.json"),
                "\uFEFF" + Files.readString(TestCatalogBuilder.original()).replace("\n", "\r\n"));
        Path pretty = TestCatalogBuilder.asVersion(18).writeIn(sandbox.folder);

        assertThat(sandbox.run("catalog --check --json --against", windows, pretty)
                        .findings())
                .containsExactly("formatting-only " + windows, "formatting-only " + pretty);
        assertThat(sandbox.run("catalog --check --catalog", windows)
                        .foundFaults()
                        .out())
                .contains("version-reused", "formatting only");
    }

    @Test
    void aCheckFirstListsItsFilesAndServersWithoutSecrets() throws IOException {
        String redis = "127.0.0.1:" + FreePorts.free();
        String hive = "jdbc:hive2://127.0.0.1:" + FreePorts.free();

        CommandResult result =
                sandbox.run("catalog --check --catalog mine.json --against theirs.json --redis redis://me:hunter2@"
                        + redis + " --hive " + hive + "/;password=hunter2");

        assertThat(result.err().lines().findFirst().orElseThrow())
                .startsWith("Reading mine.json; theirs.json; ")
                .contains(sandbox.data.toString(), redis, hive);
        assertThat(result.toString()).doesNotContain("hunter2");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "password=a#b hunter2",
                "password=a?b^hunter2",
                "password=a;b^hunter2",
                "password = hunter2",
                "http.cookie.SID=hunter2;password=a^b",
                "password=hunter2%"
            })
    void aHiveUrlThatTheDriverCannotReadIsRefusedWithoutItsOptions(String options) throws IOException {
        CommandResult result = sandbox.run(
                "catalog --check --verbose --hive", "jdbc:hive2://127.0.0.1:" + FreePorts.free() + "/;" + options);

        assertThat(result.status()).isEqualTo(2);
        assertThat(result.toString()).contains("a URL cannot hold").doesNotContain("hunter2");
    }

    @Test
    void anUnreadableInputExitsOneAndTheRestIsStillChecked() throws IOException {
        Path cut = Files.writeString(sandbox.folder.resolve("cut.json"), "{\n\"features\": [");

        CommandResult result =
                sandbox.run("catalog --check --against", "absent.json", cut).failed(1, "no catalog at absent.json");

        assertThat(result.out()).contains("[copy-differs] " + cut, "Could not check everything");
        sandbox.run("catalog --check --catalog", cut).failed(1, "Cannot read the catalog " + cut, "line 2");
        sandbox.run("catalog --check --data", sandbox.folder.resolve("typo")).failed(1, "no data folder");
        assertThat(sandbox.run("catalog --check --redis redis://127.0.0.1:" + FreePorts.free())
                        .failed(1, "openrec: ")
                        .err())
                .containsPattern("openrec: .*127\\.0\\.0\\.1");
        sandbox.run("catalog --check --catalog", Files.write(cut, new byte[17 << 20]))
                .failed(1, "16 MiB");
        sandbox.run("catalog --check --catalog", Files.writeString(cut, "{\"features\":[],\"features\":[]}"))
                .failed(1, "Duplicate");
    }

    @Test
    void useRecordsTheBytesAndPrintsTheRollout() throws IOException {
        TestCatalogBuilder catalog = TestCatalogBuilder.asVersion(19)
                .add("user.event_click_count_3d", CLICKS)
                .add("item.shares", "'aggregation':{'operator':'count','filter':{'type':'share'}}");
        Path file = catalog.writeIn(sandbox.folder);
        sandbox.run("catalog --dry-run --use", file).succeeded();
        assertThat(sandbox.files("")).isEmpty();

        String printed = sandbox.run("catalog --use", file).succeeded().out();
        Files.delete(file);

        assertThat(printed)
                .containsSubsequence(
                        "count(click, 3d)",
                        "will not refresh",
                        "no history yet",
                        "1. Give rank-engine",
                        "stream",
                        "openrec backfill");
        assertThat(sandbox.run("catalog --check --catalog built-in").succeeded().out())
                .contains("jobs use catalog 19");
        assertThat(sandbox.files("catalogs").get(0)).hasBinaryContent(catalog.bytes());
        assertThat(sandbox.run("catalog --list").succeeded().out().lines())
                .hasSize(143)
                .anyMatch(line -> line.matches("user +event_click_count_3d +float64 +3d +count\\(click, 3d\\)"));
        assertThat(sandbox.importing("user,item,time,type\nu,i,1790000000,share\n", "--json")
                        .json()
                        .path("unusedActions"))
                .isEmpty();
        assertThat(sandbox.run("catalog --use built-in").succeeded().out()).contains("Drops       item.shares");
        assertThat(sandbox.run("catalog --list --json").json().path("features")).hasSize(140);
    }

    @Test
    void aRefusedCatalogChangesNothing() throws IOException {
        CommandResult result = use(TestCatalogBuilder.asVersion(19)
                .add("user.event_count_90d", "'aggregation':{'operator':'count','window_seconds':7776000}"));

        assertThat(result.foundFaults().out()).contains("Refused", "only 30 days", "event_count_last_90d");
        assertThat(sandbox.files("")).isEmpty();
    }

    @Test
    void aRecordedCatalogThatWasEditedStopsCommandsUntilOneIsRecordedAgain() throws IOException {
        TestCatalogBuilder catalog = TestCatalogBuilder.asVersion(19).add("user.clicks", CLICKS);
        use(catalog).succeeded();
        Files.writeString(sandbox.files("catalogs").get(0), " ", StandardOpenOption.APPEND);

        sandbox.run("catalog --list").failed(1, "has been changed", "--use");
        use(catalog).succeeded();
        sandbox.run("catalog --check").succeeded();
    }

    @Test
    void theFirstFormatOfCatalogInUseStillOpens() throws IOException {
        byte[] bytes =
                TestCatalogBuilder.asVersion(19).add("user.clicks", CLICKS).bytes();
        String hash = HexFormat.of().formatHex(Digests.sha256().digest(bytes));
        Files.write(Files.createDirectories(sandbox.data.resolve("catalogs")).resolve("19-" + hash + ".json"), bytes);
        Path inUse = sandbox.data.resolve("catalog-in-use.json");

        Files.writeString(inUse, TestJson.quoted("{'format':1,'catalogVersion':19,'catalogSha256':'" + hash + "'}"));
        assertThat(sandbox.run("catalog --list").succeeded().out()).contains("clicks");
        Files.writeString(inUse, TestJson.quoted("{'format':3}"));
        assertThat(sandbox.run("catalog --list").failed(1, "newer openrec").err())
                .doesNotContain("delete");
        Files.writeString(inUse, "{");
        sandbox.run("catalog --list").failed(1, "catalog-in-use.json", "delete it");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            catalog                                                       | takes one of
            catalog --check --list                                        | takes one of
            catalog --list --against x                                    | --against does not go with --list
            catalog --create-tables                                       | --hive URL
            catalog --create-tables --hive jdbc:hive2://                  | HOST:10000
            catalog --create-tables --hive jdbc:hive2://127.0.0.1:1 --set hive.database=a`;b | only letters
            catalog --register-partitions --date 2026-02-30               | --date
            catalog --register-partitions --date 2026-02-03 --to 2026-02-03 | not both
            catalog --register-partitions --from 2026-02-03 --to 2026-02-02 | before the first
            """)
    void wrongUsageIsNamed(String command, String cause) {
        sandbox.run(command).failed(2, cause);
    }

    private CommandResult check(TestCatalogBuilder catalog) throws IOException {
        return sandbox.run("catalog --check --json --catalog", catalog.writeIn(sandbox.folder));
    }

    private CommandResult use(TestCatalogBuilder catalog) throws IOException {
        return sandbox.run("catalog --use", catalog.writeIn(sandbox.folder));
    }
}
