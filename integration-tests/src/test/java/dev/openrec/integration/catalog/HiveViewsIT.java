package dev.openrec.integration.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Event;
import dev.openrec.core.message.Mutation;
import dev.openrec.history.tables.GenerationBucket;
import dev.openrec.history.tables.GenerationBucketReader;
import dev.openrec.history.tables.LedgerRecord;
import dev.openrec.integration.support.Sandbox;
import dev.openrec.integration.support.SparkReader;
import dev.openrec.integration.support.StoredGenerations;
import dev.openrec.testkit.HiveServer;
import dev.openrec.testkit.RandomMessages;
import dev.openrec.testkit.SharedTestData;
import dev.openrec.testkit.TestJson;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Compares the views, as Hive has stored them, with the winners that {@code rebuild} keeps. */
class HiveViewsIT {
    private static final List<String> VIEWS =
            List.of("history_messages", "user_resolved", "item_resolved", "event_resolved");
    private static final StructType KEPT_SCHEMA = StructType.fromDDL(
            "entityType string, identity string, occurredAt long, message binary, userId string, itemId string,"
                    + " sessionId string, scene string, type string, time long, value string, price string, category string, subcategory string");
    private static final String EVENT = "'userId':'u','itemId':'i','time':'100'";

    private static final List<String> ODD_EVENTS = List.of(
            "{'eventId':7,'userId':8,'itemId':true,'time':1.0e2,'value':' 2.50 ','type':'{a'}",
            "{'eventId':'shape1'," + EVENT + ",'value':{'a':1}}",
            "{'eventId':'shape2'," + EVENT + ",'scene':[]}",
            "{'eventId':'top1'," + EVENT + ",'price':'2.5','category':'top','subcategory':['x']}",
            "{'eventId':'top2'," + EVENT
                    + ",'price':3,'category':'top','extFields':{'_openrecItemContext':{'price':-1,'category':'inner'}}}",
            "{'eventId':'nested'," + EVENT
                    + ",'extFields':{'value':{},'_openrecItemContext':{'category':{},'price':'-1'}},'traceId':[]}",
            "{" + EVENT + ",'traceId':[]}",
            "{'eventId':['e']," + EVENT + "}",
            "{'eventId':'trailing'," + EVENT + "}{}",
            "{'eventId':'tab','userId':'\\t','itemId':'i','time':'1'}",
            "{'schemaVersion':2,'entityType':'event','operation':'INSERT','data':{'eventId':'v2'," + EVENT + "}}",
            "{'schemaVersion':'1','entityType':'event','operation':'INSERT','occurredAt':'5.9','data':{'eventId':'text',"
                    + EVENT + "}}",
            "{'schemaVersion':1,'entityType':'event','operation':'INSERT','occurredAt':null,'data':{'eventId':'null',"
                    + EVENT + "}}",
            "{'schemaVersion':1,'entityType':'event','operation':'INSERT','occurredAt':1e30,'data':{'eventId':'huge',"
                    + EVENT + "}}",
            "{'schemaVersion':1,'entityType':'user','operation':'INSERT','data':{'eventId':'kind'," + EVENT + "}}",
            "{'schemaVersion':1,'entityType':'event','operation':'insert','data':{'eventId':'case'," + EVENT + "}}",
            "{'eventId':'half\\ud800'," + EVENT + "}",
            "{'eventId':'whole\\uD83D\\uDE00\\\\ud800'," + EVENT + ",'content':'\\udc00'}",
            "{'eventId':'low'," + EVENT + ",'extFields':{'_openrecItemContext':{'category':'\\udc00'}}}",
            "{'eventId':'longest'," + EVENT + ",'scene':'" + "é".repeat(1024) + "'}",
            "{'eventId':'long'," + EVENT + ",'scene':'" + "é".repeat(1025) + "'}",
            "{" + EVENT + ",'traceId':'" + "t".repeat(2049) + "'}",
            "{'eventId':'nanos','userId':'u','itemId':'i','time':1700000000999999999}",
            "{'schemaVersion':1,'entityType':'event','operation':'INSERT','occurredAt':1700000000.25,'data':{'eventId':'seconds',"
                    + EVENT + "}}",
            "[]",
            "");
    private static final List<String> ODD_USERS = List.of(
            "{'id':'typed','age':'31','tags':['a,b','q\\'x\\\\','é',7],'loginTime':'1790000000123456'}",
            "{'id':'half\\ud800'}",
            "{'id':'empty','tags':[],'age':null}",
            "{'id':'tags1','tags':'a'}",
            "{'id':'tags2','tags':[['a']]}",
            "{'id':'age1','age':1.5}",
            "{'id':'age2','age':'old'}",
            "{'id':'city','city':{}}");
    private static final List<String> ODD_ITEMS = List.of(
            "{'id':'typed','weight':'2','status':1,'pubTime':'5'}",
            "{'id':'w','weight':3000000000}",
            "{'id':'half','scene':'\\ud800'}",
            "{'id':'" + "i".repeat(2049) + "'}",
            "{'id':'t','tags':['a']}");

    @Test
    void theViewsAgreeWithRebuildInSparkAndInHive(@TempDir Path folder) throws Exception {
        HiveServer hive = HiveServer.shared();
        String database = hive.newDatabase();
        Sandbox sandbox = new Sandbox(folder, "data");
        sandbox.environment.putAll(Map.of("OPENREC_HIVE", hive.url(), "OPENREC_HIVE_DATABASE", database));
        for (int seed = 1; seed <= 5; seed++) {
            RandomMessages random = new RandomMessages(seed, Sandbox.NOW, seed + "-");
            sandbox.addHistory(
                    "event/dt=2026-09-0" + seed + "/part-0",
                    random.shuffledWithRepeats(seed % 2 == 0 ? random.eventsKnownOverTime(300) : random.events(300)));
            sandbox.addHistory("user/dt=2026-09-0" + seed + "/part-0", random.profiles("user", 40));
            sandbox.addHistory("item/dt=2026-09-0" + seed + "/part-0", random.profiles("item", 60));
        }
        sandbox.addHistory("event/dt=2026-09-01/ordinary", SharedTestData.lines("cases/ordinary.events.jsonl"));
        sandbox.addHistory("event/dt=2026-09-02/awkward", SharedTestData.lines("cases/awkward.events.jsonl"));
        for (var odd : Map.of("event", ODD_EVENTS, "user", ODD_USERS, "item", ODD_ITEMS)
                .entrySet()) {
            sandbox.addHistory(
                    odd.getKey() + "/dt=2026-09-03/odd",
                    odd.getValue().stream().map(TestJson::quoted).toList());
        }
        sandbox.run("catalog --create-tables").succeeded();
        sandbox.run("catalog --register-partitions").succeeded();
        sandbox.run("rebuild").succeeded();

        try (SparkReader reader = new SparkReader(folder)) {
            SparkSession spark = reader.spark;
            spark.sql("CREATE DATABASE " + database);
            for (String type : List.of("user", "item", "event")) {
                String table = database + "." + type + "_entity";
                spark.sql(
                        "CREATE TABLE " + table + " (json STRING, dt STRING) USING text PARTITIONED BY (dt) LOCATION '"
                                + sandbox.data + "/hive/" + type + "'");
                spark.sql("MSCK REPAIR TABLE " + table);
            }
            VIEWS.forEach(view -> spark.sql(hive.run("SHOW CREATE TABLE " + database + "." + view).stream()
                    .map(row -> row.get(0))
                    .collect(Collectors.joining("\n"))));
            keptBy(sandbox, spark).createTempView("kept");

            Map<String, String> winnerQueryByViewQuery = Map.of(
                    "SELECT user_id, item_id, session_id, scene, type, event_time, value, price, category, subcategory, occurred_at FROM %s.event_resolved",
                    "SELECT userId, itemId, sessionId, scene, type, time, double(value), double(price), category, subcategory, occurredAt"
                            + " FROM kept WHERE entityType = 'event'",
                    "SELECT id, occurred_at, ext_fields FROM %s.user_resolved",
                    profiles("user"),
                    "SELECT id, occurred_at, ext_fields FROM %s.item_resolved",
                    profiles("item"));
            winnerQueryByViewQuery.forEach((viewQuery, winnerQuery) -> {
                List<String> expected = rows(spark, winnerQuery);
                assertThat(expected).hasSizeGreaterThan(30);
                assertThat(rows(spark, viewQuery.formatted(database)))
                        .as("Spark")
                        .containsExactlyInAnyOrderElementsOf(expected);
                assertThat(hive.run(viewQuery.formatted(database)).stream()
                                .map(List::toString)
                                .sorted()
                                .toList())
                        .as("Hive")
                        .containsExactlyInAnyOrderElementsOf(expected);
            });
            String filtered = "SELECT count(*) FROM " + database + ".event_resolved WHERE price > 5 OR user_id = 'u0'";
            assertThat(hive.run(filtered).get(0).toString())
                    .isEqualTo(rows(spark, filtered).get(0));
            Row typed = spark.sql("SELECT age, login_time, tags FROM " + database + ".user_resolved WHERE id = 'typed'")
                    .first();
            assertThat(List.of(typed.get(0), typed.get(1), typed.getList(2)))
                    .containsExactly(31, 1_790_000_000L, List.of("a,b", "q\"x\\", "é", "7"));
        }
    }

    /** Returns the winners in the current generation's ledger, except for tombstones. */
    private static Dataset<Row> keptBy(Sandbox sandbox, SparkSession spark) throws IOException {
        StoredGenerations stored = new StoredGenerations(sandbox);
        List<LedgerRecord> winners = new ArrayList<>();
        for (GenerationBucket bucket : stored.currentTables().buckets()) {
            try (GenerationBucketReader reader =
                    new GenerationBucketReader(stored.data().root(), bucket)) {
                reader.ledger().eventWinners().forEachRemaining(winners::add);
                for (EntityType type : List.of(EntityType.USER, EntityType.ITEM)) {
                    reader.ledger().profiles(type).forEachRemaining(versions -> winners.add(versions.next()));
                }
            }
        }
        return spark.createDataFrame(
                winners.stream()
                        .filter(winner -> !winner.version().deleted())
                        .map(HiveViewsIT::rowOf)
                        .toList(),
                KEPT_SCHEMA);
    }

    private static Row rowOf(LedgerRecord winner) {
        Mutation mutation = winner.mutation();
        Stream<Object> common = Stream.of(
                mutation.type().toString(),
                mutation.identity(),
                winner.version().occurredAt(),
                winner.line());
        if (mutation.type() != EntityType.EVENT) {
            return RowFactory.create(Arrays.copyOf(common.toArray(), KEPT_SCHEMA.size()));
        }
        Event event = winner.event();
        Stream<Object> ofEvent = Stream.of(
                event.userId(),
                event.itemId(),
                event.sessionId(),
                event.scene(),
                event.action(),
                event.time(),
                event.value().toString(),
                Objects.toString(event.price(), null),
                event.category(),
                event.subcategory());
        return RowFactory.create(Stream.concat(common, ofEvent).toArray());
    }

    private static String profiles(String type) {
        return "SELECT identity, occurredAt, coalesce(get_json_object(string(message), '$.data.extFields'),"
                + " get_json_object(string(message), '$.extFields')) FROM kept WHERE entityType = '" + type + "'";
    }

    private static List<String> rows(SparkSession spark, String query) {
        return spark.sql(query).collectAsList().stream()
                .map(row -> IntStream.range(0, row.size())
                        .mapToObj(row::get)
                        .toList()
                        .toString())
                .sorted()
                .toList();
    }
}
