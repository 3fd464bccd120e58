package dev.openrec.integration.custom;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.core.message.EpochTime;
import dev.openrec.integration.support.CommandResult;
import dev.openrec.integration.support.RedisTestBase;
import dev.openrec.integration.support.SparkReader;
import dev.openrec.testkit.CustomFeatureFixtures;
import dev.openrec.testkit.CustomFeatureRecount;
import dev.openrec.testkit.EveryOperatorFixture;
import dev.openrec.testkit.SharedTestData;
import dev.openrec.testkit.TestJson;
import dev.openrec.testkit.TestMessages;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Holds the batch jobs and the commands that read features to the recount of every operator. */
class CustomFeaturesIT extends RedisTestBase {
    private static final String[] KINDS = {"user", "brand", "brand_user"};
    private static final JsonNode EVERY_OPERATOR = EveryOperatorFixture.definitions(KINDS);
    private static final Path EXAMPLE = SharedTestData.projectRoot().resolve("examples/features.yaml");

    @Test
    void aListWhoseFilterHasChangedIsRebuiltFromHistory() throws IOException {
        sandbox.addHistory(
                "event/" + DAY + "first",
                List.of(
                        TestMessages.event("e1", "u", "seen", "click", NOW),
                        TestMessages.event("e2", "u", "bought", "buy", NOW)));
        String list = "features: [{name: newest, entity: user, op: last, of: item, where: {type: %s}}]";
        use(list.formatted("click"));
        sandbox.run("rebuild").succeeded();

        use(list.formatted("buy"));

        assertThat(sandbox.run("rebuild").succeeded().out()).contains("have changed what is stored for each event");
        assertThat(redis.get("feature:user:{u}")).contains("\"newest\":\"bought\"");
    }

    @Test
    void rebuildBackfillAndVerifyAgreeWithTheRecountAsHistoryAndDefinitionsChange() throws IOException {
        List<String> lines = EveryOperatorFixture.messages(3, 400, NOW);
        sandbox.addHistory("event/" + DAY + "first", lines.subList(0, 300));
        sandbox.run("rebuild").succeeded();
        use(EVERY_OPERATOR.toString());
        assertThat(sandbox.run("catalog --check --json").findings())
                .anyMatch(found -> found.startsWith("other-stamp"))
                .anyMatch(found -> found.startsWith("old-generation"));

        assertThat(sandbox.run("rebuild").succeeded().out()).contains("have changed what is stored for each event");
        recount().assertSnapshots(ExampleFeaturesIT.snapshotsIn(redis), KINDS);
        sandbox.addHistory("event/" + DAY + "second", lines.subList(300, lines.size()));
        sandbox.clock = NOW + 2000;
        sandbox.run("backfill").succeeded();
        recount().assertSnapshots(ExampleFeaturesIT.snapshotsIn(redis), KINDS);
        sandbox.run("rebuild").succeeded();
        recount()
                .assertSnapshots(
                        sandbox.run("export")
                                .succeeded()
                                .out()
                                .lines()
                                .map(TestJson::parse)
                                .toList(),
                        KINDS);
        sandbox.run("verify").succeeded();
        sandbox.run("catalog --check").succeeded();

        String key = "openrec:feature:brand:{b:c}";
        redis.set(key, redis.get(key).replaceFirst("\"buys\":[0-9]+", "\"buys\":999"));
        assertThat(sandbox.run("verify").foundFaults().out()).contains(key + ": buys is 999");
        sandbox.run("verify --repair");
        sandbox.run("verify").succeeded();

        use("features: []");
        sandbox.run("backfill").succeeded();
        assertThat(redis.get("feature:user:{u1}")).doesNotContain("customFeatures");
        assertThat(sandbox.run("verify --json").json().get("extra").asInt())
                .isEqualTo(redis.keys("openrec:feature:*").size())
                .isPositive();
        sandbox.run("verify --prune").succeeded();
        assertThat(redis.keys("openrec:feature:*")).isEmpty();
    }

    @Test
    void filesAndIcebergTablesHaveListAndMapColumns() throws IOException {
        JsonNode definitions = EveryOperatorFixture.definitions("brand");
        sandbox.addHistory("event/" + DAY + "part", EveryOperatorFixture.messages(4, 200, NOW));
        use(definitions.toString());
        CustomFeatureRecount recount = CustomFeatureRecount.of(definitions, sandbox.history("event"));
        Path parquet = sandbox.folder.resolve("brands.parquet");
        Path warehouse = sandbox.folder.resolve("lake");
        LocalDate yesterday = EpochTime.dayOf(NOW).minusDays(1);

        sandbox.run("rebuild").succeeded();
        sandbox.run("export --entity brand --format parquet --to", parquet).succeeded();
        sandbox.run("export --format iceberg --table brand=makers --to", warehouse)
                .succeeded();
        sandbox.run("backfill --entity brand --from " + yesterday).succeeded();

        sandbox.run("catalog --check --iceberg", warehouse).succeeded();
        try (SparkReader reader = SparkReader.ofWarehouse(sandbox.folder, warehouse)) {
            Map.of(
                            reader.parquet(parquet), NOW,
                            reader.spark.table("lakehouse.gold.makers"), NOW,
                            reader.parquet(sandbox.data.resolve("daily/brand")), EpochTime.lastSecondOf(yesterday))
                    .forEach((table, time) -> {
                        assertThat(table.schema().catalogString())
                                .contains("array<string>", "array<double>", "map<string,double>");
                        assertThat(SparkReader.jsonRows(table))
                                .hasSize(4)
                                .allSatisfy(row -> recount.assertColumns(
                                        row, "", "brand", row.get("entityId").asText(), time));
                    });
        }
    }

    @Test
    void aTrainingSetHasTheProfileOfTheLabelsTimeOnlyOnRequest() throws IOException {
        use("{entities: {maker: ext.brand}, features: [{name: items, entity: maker, op: last, of: item, k: 2}]}");
        addEvents(
                "part",
                TestMessages.insert(
                        "event",
                        1_700_000_000_000L,
                        "{'userId':'u','itemId':'i','time':1700000000,'extFields':{'brand':17.0}}"));
        sandbox.addHistory(
                "user/" + DAY + "part",
                List.of(
                        TestMessages.insert("user", 1_700_000_200_000L, "{'id':'u','age':31,'phone':'555'}"),
                        TestMessages.insert("user", 1_700_000_100_000L, "{'id':'u','age':30,'tags':['a','b']}"),
                        TestMessages.delete("user", 1_700_000_300_000L, "{'id':'u','age':32}")));
        sandbox.addHistory(
                "item/" + DAY + "part",
                List.of(TestMessages.insert("item", 1_700_000_150_000L, "{'id':'i','extFields':{'colour':'red'}}")));
        Path labels = Files.writeString(
                sandbox.folder.resolve("labels.csv"),
                "user,item,make,time\nu,i,17,1700000099\nu,i,,1700000100\nu,i,18,1700000250\nu,i,17,1700000300\n");

        assertThat(sandbox.run(
                                "training-set --to - --columns ext.brand=make --features user_profile_age,user_profile_tags,item_profile_ext.colour,items --labels",
                                labels)
                        .succeeded()
                        .out()
                        .lines())
                .containsExactly(
                        "user,item,make,time,user_profile_age,user_profile_tags,item_profile_ext_colour,maker_items",
                        "u,i,17,1700000099,,,,\"[\"\"i\"\"]\"",
                        "u,i,,1700000100,30,\"[\"\"a\"\",\"\"b\"\"]\",,",
                        "u,i,18,1700000250,31,,red,[]",
                        "u,i,17,1700000300,,,red,\"[\"\"i\"\"]\"");
        CommandResult byDefault = sandbox.run("training-set --dry-run --json --to - --labels", labels)
                .succeeded();
        assertThat(byDefault.out()).doesNotContain("profile", "maker");
        assertThat(byDefault.err())
                .contains("The features of maker are left out, since they need the columns ext.brand");
        sandbox.run("training-set --to - --features maker_items --labels", labels)
                .failed(1, "no column for ext.brand");
        sandbox.run("training-set --to - --features user_age --labels", labels)
                .failed(2, "Did you mean user_profile_age?");
    }

    @Test
    void showAndExplainTellWhatAFeatureIsMadeOf() throws IOException {
        importClicks();
        sandbox.run("rebuild").succeeded();

        assertThat(sandbox.run("show user ann").succeeded().out())
                .contains("last_clicks", "[mat, tent]", "Add --all")
                .doesNotContain("search_events");
        assertThat(sandbox.run("show user ann --all").out())
                .contains("search_events")
                .doesNotContain("Add --all");
        assertThat(sandbox.run("show user ann --features search_events,*_7d").out())
                .contains("search_events", "{camp: 1}")
                .doesNotContain("last_clicks", "event_buy_per_click_7d");
        assertThat(sandbox.run("show user_brand ann acme --json --features clicks")
                        .json()
                        .at("/customFeatures/clicks")
                        .asInt())
                .isEqualTo(2);
        assertThat(sandbox.run("show user ann --json --features price_p90")
                        .json()
                        .get("features"))
                .isEmpty();
        sandbox.run("show user ann --features last_click").failed(2, "Did you mean last_clicks?");
        sandbox.run("show brnd acme").failed(2, "the nearest is brand");
        sandbox.run("show user_brand ann other").failed(1, "passes the filter");

        JsonNode explained = sandbox.run("explain user ann --feature clicks_by_cat_7d --json")
                .json();
        assertThat(explained.get("formula").asText())
                .isEqualTo("count(events where type = \"click\", 7d) by category, largest 50");
        assertThat(explained.get("eventsBeforeWindow").asInt()).isEqualTo(1);
        assertThat(explained.get("value")).isEqualTo(TestJson.parse("{\"camp\":1.0}"));
        assertThat(explained.get("events").findValuesAsText("identity")).containsExactly("event:2");
        assertThat(sandbox.run("explain user ann --feature event_click_count --limit 1")
                        .out())
                .contains("count(click)", "2 events", "event 2", "1 older event");
        assertThat(sandbox.run("explain brand acme").succeeded().out()).startsWith("brand acme: 2 events");
        sandbox.run("explain brand acme --feature buys").failed(2, "Did you mean buys_30d?");
    }

    @Test
    void undoingAnImportResetsItsCustomEntities() throws IOException {
        Path file = importClicks();
        sandbox.run("rebuild").succeeded();

        sandbox.run("import --undo", file).succeeded();
        sandbox.run("backfill").succeeded();

        assertThat(redis.get("openrec:feature:user_brand:{ann:acme}")).contains("\"clicks\":0.0");
        assertThat(sandbox.run("verify --json").succeeded().json().get("extra").asInt())
                .isZero();
    }

    @Test
    void theDefinitionsInUseCanBeListedComparedAndKeptUnderAnotherCatalog() throws IOException {
        sandbox.environment.remove("OPENREC_REDIS");
        assertThat(sandbox.run("catalog --use", EXAMPLE).succeeded().out())
                .contains("user_brand.clicks")
                .doesNotContain("rank-engine");
        String listed = sandbox.run("catalog --list --format yaml").succeeded().out();
        Path copy = Files.writeString(sandbox.folder.resolve("copy.yml"), listed);
        sandbox.run("catalog --check --against", copy).succeeded();

        Files.writeString(copy, listed.replace("30d,", "31d,").replace("p: 90", "p: 95"));
        assertThat(sandbox.run("catalog --check --json --against", copy).findings())
                .contains("copy-differs user.price_p90", "copy-differs brand.buys_30d");
        assertThat(sandbox.run("catalog --check --json --catalog", copy).findings())
                .contains("not-in-use user.price_p90");
        Files.writeString(copy, listed.replace("op: last", "op: lats"));
        assertThat(sandbox.run("catalog --use", copy).foundFaults().out())
                .contains("copy.yml line 5", "The nearest is last.");

        sandbox.run("catalog --use", CustomFeatureFixtures.asVersion(19).writeIn(sandbox.folder))
                .succeeded();
        assertThat(sandbox.run("catalog --list --format yaml").out()).isEqualTo(listed);
        for (Path stored : sandbox.files("catalogs")) {
            if (stored.getFileName().toString().startsWith("custom-")) {
                Files.writeString(stored, Files.readString(stored).replace("90", "91"));
            }
        }
        sandbox.run("catalog --check").failed(1, "are gone or have been changed");
        sandbox.run("catalog --use", EXAMPLE).succeeded();
        sandbox.run("catalog --check").succeeded();
    }

    @Test
    void aColumnOfExtFieldsKeepsItsTextUnlessItIsAnAmbiguousNumber() throws IOException {
        String rows = "user;item;time;shop;tags;category\nu;i;1700000000;007;3,10;a\nu;j;1700000001;NULL;1.234;b\n";
        String columns = "--columns ext.shop=shop,ext.tags=tags,ext.c=category";

        sandbox.importing(rows, columns + " --max-rejected 0").failed(1, "could be 1.234 or 1234");
        sandbox.importing(rows, columns + " --decimal comma").succeeded();

        assertThat(sandbox.history("event").stream()
                        .map(line -> TestJson.parse(line)
                                .at("/data/extFields")
                                .toString()
                                .replace('"', '\'')))
                .containsExactlyInAnyOrder(
                        "{'shop':'007','tags':'3,10','c':'a','_openrecItemContext':{'category':'a'}}",
                        "{'tags':'1234','c':'b','_openrecItemContext':{'category':'b'}}");
    }

    @Test
    void aFormattedNumberCountsWhereverItIsInItsColumn() throws IOException {
        use("features: [{name: amount, entity: user, op: sum, of: ext.amount}]");
        String rows = "user,item,time,amount\n" + "u,i,1700000000,1\n".repeat(600) + "u,i,1700000000,\"1,200.50\"\n";

        sandbox.importing(rows, "--columns ext.amount=amount").succeeded();

        assertThat(sandbox.run("explain user u --feature amount --json")
                        .json()
                        .get("value")
                        .asDouble())
                .isEqualTo(1800.5);
    }

    @Test
    void aBrandWrittenAsAFloatIsOneEntityInRedisAndInATrainingSet() throws IOException {
        sandbox.run("catalog --use", EXAMPLE).succeeded();
        String rows = "user,item,type,time,brand\nu,i,buy,%d,17.0\nu,j,buy,%d,17\n".formatted(NOW - 60, NOW - 50);
        sandbox.importing(rows, "").succeeded();
        assertThat(sandbox.run("rebuild").succeeded().out()).contains("No event counts for the entity brand");

        sandbox.importing(rows, "--replace --columns ext.brand=brand").succeeded();
        assertThat(sandbox.run("rebuild").succeeded().out()).doesNotContain("No event counts for the entity brand");

        assertThat(sandbox.run("show brand 17 --json")
                        .json()
                        .at("/customFeatures/buys_30d")
                        .asInt())
                .isEqualTo(2);
        Path labels =
                Files.writeString(sandbox.folder.resolve("labels.csv"), "user,item,time,brand\nu,i," + NOW + ",17.0\n");
        assertThat(sandbox.run("training-set --to - --features brand_buys_30d --labels", labels)
                        .succeeded()
                        .out()
                        .strip())
                .matches("(?s).*,17\\.0,2(\\.0)?");
    }

    @Test
    void explainListsTheOldestEventsForTheOperatorFirst() throws IOException {
        importClicks();
        use("features: [{name: oldest, entity: user, op: first, of: item}]");

        assertThat(sandbox.run("explain user ann --feature oldest --limit 1")
                        .succeeded()
                        .out())
                .contains("on \"tent\"", "2 newer events");
    }

    @Test
    void usingACatalogSaysSoIfTheCustomFeaturesAreLost() throws IOException {
        sandbox.run("catalog --use", EXAMPLE).succeeded();
        for (Path stored : sandbox.files("catalogs")) {
            Files.delete(stored);
        }

        assertThat(sandbox.run("catalog --use built-in").succeeded().out()).contains("so they are dropped");
    }

    private Path importClicks() throws IOException {
        sandbox.run("catalog --use", EXAMPLE).succeeded();
        Path file = Files.writeString(
                sandbox.folder.resolve("log.csv"),
                String.join(
                        "\n",
                        "id,user,item,type,time,category,price,maker",
                        "1,ann,tent,click," + (NOW - 8 * 86_400) + ",camp,100,acme",
                        "2,ann,mat,click," + (NOW - 60) + ",camp,20,acme",
                        "3,ann,hat,expose," + (NOW - 30) + ",wear,5,other\n"));
        sandbox.run("import --columns ext.brand=maker", file).succeeded();
        return file;
    }

    private void use(String yaml) throws IOException {
        sandbox.run("catalog --use", Files.writeString(sandbox.folder.resolve("features.yaml"), yaml))
                .succeeded();
    }

    private CustomFeatureRecount recount() {
        return CustomFeatureRecount.of(EVERY_OPERATOR, sandbox.history("event"));
    }
}
