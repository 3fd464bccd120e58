package dev.openrec.ingest.mapping;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.openrec.core.message.Message;
import dev.openrec.core.message.RejectionException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DebeziumMappingTest {
    private static final String ITEMS =
            "entity: item\nenvelope: debezium\nwhere: status = 'on sale'\nselect: {id: id, title: title, price: price, pubTime: day}";

    /** Every change has one of a few times, as the changes of a transaction have. The rows are the slow, obvious answer. */
    @ParameterizedTest
    @ValueSource(strings = {"plain", "flattened", "flattened with times", "tombstones only", "tombstones and times"})
    void theWinnersAreTheRowsOfTheTableDespiteRestarts(String style) throws RejectionException {
        MappedTopic topic = new MappedTopic(ITEMS);
        for (int seed = 0; seed < 200; seed++) {
            Random random = new Random(seed);
            topic.restartWithoutCheckpoint();
            Map<String, String> rows = new HashMap<>();
            List<Message> messages = new ArrayList<>();
            long time = 1_700_000_000_000L;
            for (int change = 0; change < 40; change++) {
                time += random.nextInt(4) == 0 ? 1 : 0;
                sometimesRestart(topic, seed, random);
                String id = "i" + random.nextInt(4);
                String key = "{'id':'" + id + "'}";
                boolean exists = rows.containsKey(id);
                if (exists && random.nextBoolean()) {
                    rows.remove(id);
                    if (!style.startsWith("tombstones")) {
                        messages.addAll(topic.send(key, record(style, "d", "'id':'" + id + "','status':''", time)));
                    }
                    messages.addAll(topic.send(key, null));
                } else {
                    rows.put(id, random.nextInt(4) == 0 ? null : "t" + change);
                    messages.addAll(topic.send(
                            key,
                            record(
                                    style,
                                    exists ? "u" : "c",
                                    "'id':'%s','title':'t%s','status':'%s'"
                                            .formatted(id, change, rows.get(id) == null ? "hidden" : "on sale"),
                                    time)));
                }
                Map<String, String> onSale = new HashMap<>(rows);
                onSale.values().removeIf(Objects::isNull);
                assertThat(liveTitles(messages))
                        .as("seed %d, change %d", seed, change)
                        .isEqualTo(onSale);
            }
        }
    }

    /** The source's clock is behind Kafka's, equal to it or ahead of it. */
    @ParameterizedTest
    @CsvSource({"none, -60000", "none, 0", "none, 60000", "debezium, -60000", "debezium, 60000"})
    void aTombstoneKeepsItsPlaceAmongSelectedTimes(String envelope, long skewMillis) throws RejectionException {
        MappedTopic topic = new MappedTopic(
                "entity: item\nnull-value: delete\nselect: {id: id, title: title, occurredAt: at}\nenvelope: "
                        + envelope);
        for (int seed = 0; seed < 200; seed++) {
            Random random = new Random(seed);
            topic.restartWithoutCheckpoint();
            Map<String, String> rows = new HashMap<>();
            List<Message> messages = new ArrayList<>();
            long time = MappedTopic.TIMESTAMP + skewMillis;
            for (int change = 0; change < 40; change++) {
                time += random.nextInt(3);
                sometimesRestart(topic, seed, random);
                String id = "i" + random.nextInt(4);
                if (random.nextBoolean()) {
                    rows.remove(id);
                    messages.addAll(topic.send(id, null));
                } else {
                    rows.put(id, "t" + change);
                    messages.addAll(topic.send(id, "{'id':'%s','title':'t%s','at':%s}".formatted(id, change, time)));
                }
                assertThat(liveTitles(messages))
                        .as("seed %d, change %d", seed, change)
                        .isEqualTo(rows);
            }
        }
    }

    /** Half of the seeds never restart, so that long runs without a restart are tested too. */
    private static void sometimesRestart(MappedTopic topic, int seed, Random random) {
        if (seed % 2 == 0 && random.nextInt(5) == 0) {
            topic.restart();
        }
    }

    @Test
    void aTimeFarInTheFutureDoesNotDateLaterTombstones() throws RejectionException {
        MappedTopic topic = new MappedTopic(ITEMS);
        assertThatThrownBy(
                        () -> topic.send(record("plain", "c", "'id':1,'status':'on sale'", 2 * MappedTopic.TIMESTAMP)))
                .isInstanceOf(RejectionException.class);

        assertThat(topic.send("{'id':2}", null).get(0).mutation().version().occurredAt())
                .isEqualTo(MappedTopic.TIMESTAMP);
    }

    @ParameterizedTest
    @ValueSource(strings = {"envelope: debezium", "null-value: delete"})
    void aVersionNumberIsRejectedIfDeletesHaveNone(String deletes) {
        MappedTopic topic = new MappedTopic("entity: item\nselect: {id: id, occurredAt: v}\n" + deletes);

        assertThatThrownBy(() -> topic.send("{'id':1,'v':3}"))
                .hasMessageContaining("occurredAt: 3 is a version number");
    }

    @Test
    void aChangeThatIsSentAgainDoesNotBringItsRowBack() throws RejectionException {
        MappedTopic topic = new MappedTopic(ITEMS);
        String create = record("plain", "c", "'id':1,'title':'t','status':'on sale'", 1_700_000_000_000L);
        List<Message> messages = new ArrayList<>(topic.send(create));
        messages.addAll(topic.send(record("plain", "d", "'id':1", 1_700_000_000_500L)));
        messages.addAll(topic.send(create));

        assertThat(liveTitles(messages)).isEmpty();
        assertThat(messages.get(1).mutation().version().occurredAt()).isEqualTo(1_700_000_000_500L);
    }

    @Test
    void anEventWithoutAnIdIsRetractedThroughItsKey() throws RejectionException {
        MappedTopic topic = new MappedTopic("envelope: debezium\nselect: {user: u, item: i, time: t}");
        Message insert = topic.send(
                        "{'line':1}", record("plain", "c", "'u':1,'i':2,'t':1700000000", 1_700_000_000_000L))
                .get(0);
        Message delete = topic.send("{'line':1}", record("plain", "d", "'line':1", 1_700_000_000_000L))
                .get(0);

        assertThat(delete.mutation().identity()).isEqualTo(insert.mutation().identity());
        assertThat(delete.mutation().version()).isGreaterThan(insert.mutation().version());
    }

    @Test
    void connectsSchemaExplainsDecimalsAndDates() throws RejectionException {
        String payload =
                record("plain", "r", "'id':1,'status':'on sale','price':'B88=','day':19000", 1_700_000_000_000L);
        String schema =
                "{'fields':[{'field':'after','fields':[{'field':'price','name':'org.apache.kafka.connect.data.Decimal','parameters':{'scale':'2'}},{'field':'day','name':'io.debezium.time.Date'}]}]}";
        Message item = new MappedTopic(ITEMS)
                .send("{'schema':" + schema + ",'payload':" + payload + "}")
                .get(0);

        assertThat(item.fieldOrExtMember("ext.price")).isEqualTo("19.99");
        assertThat(item.field("pubTime")).isEqualTo("1641600000");
        assertThatThrownBy(() -> new MappedTopic(ITEMS).send(payload.replace("19000", "null")))
                .hasMessageContaining("decimal.handling.mode");
    }

    @Test
    void whatCannotBeAppliedIsRejected() {
        MappedTopic topic = new MappedTopic(ITEMS);

        assertThatThrownBy(() -> topic.send("{'op':'t','source':{'ts_ms':1}}")).hasMessageContaining("truncated");
        assertThatThrownBy(() -> topic.send("{'id':1,'status':'on sale','title':'__debezium_unavailable_value'}"))
                .hasMessageContaining("title: the change record lacks the value");
    }

    private static String record(String style, String op, String columns, long time) {
        if (style.equals("plain")) {
            return "{'%s':{%s},'op':'%s','source':{'ts_ms':%s}}"
                    .formatted(op.equals("d") ? "before" : "after", columns, op, time);
        }
        return "{" + columns + (style.startsWith("flattened") ? ",'__deleted':'" + op.equals("d") + "'" : "")
                + (style.endsWith("times") ? ",'__source_ts_ms':" + time : "") + "}";
    }

    private static Map<String, String> liveTitles(List<Message> messages) {
        return messages.stream()
                .collect(Collectors.toMap(
                        message -> message.mutation().identity(),
                        message -> message,
                        BinaryOperator.maxBy(Comparator.comparing(
                                message -> message.mutation().version()))))
                .values()
                .stream()
                .filter(winner -> !winner.mutation().version().deleted())
                .collect(Collectors.toMap(winner -> winner.field("id"), winner -> winner.field("title")));
    }

    @Test
    void aDeleteMovesOnlyTheChangesOfItsOwnRow() throws RejectionException {
        MappedTopic topic = new MappedTopic(ITEMS);
        topic.send(record("plain", "d", "'id':1", 1_700_000_000_000L));
        topic.send("{'id':2}", null);

        assertThat(topic.send(record("plain", "c", "'id':3,'status':'on sale'", 1_700_000_000_000L))
                        .get(0)
                        .mutation()
                        .version()
                        .occurredAt())
                .isEqualTo(1_700_000_000_000L);
    }

    @Test
    void aTransactionMayDeleteAndInsertMoreRowsThanAreRemembered() throws RejectionException {
        MappedTopic topic = new MappedTopic(ITEMS);
        List<Message> messages = new ArrayList<>();
        for (String op : List.of("d", "c")) {
            for (int id = 0; id < 45_000; id++) {
                messages.addAll(topic.send(
                        record("plain", op, "'title':'t','status':'on sale','id':" + id, 1_700_000_000_000L)));
            }
        }

        messages.addAll(topic.send(record("plain", "d", "'id':0", 1_700_000_000_000L)));

        assertThat(liveTitles(messages)).hasSize(44_999).doesNotContainKey("0");
    }

    @Test
    void theTombstoneAfterADeleteIsFilteredEvenIfItsKeyGivesNoId() throws RejectionException {
        MappedTopic topic =
                new MappedTopic("entity: item\nenvelope: debezium\nselect:\n  id: _debezium.source.ts_ms || id");

        assertThat(topic.send("{'id':1}", record("plain", "d", "'id':1", 1_700_000_000_000L)))
                .hasSize(1);
        assertThat(topic.send("{'id':1}", null)).isEmpty();
    }

    @Test
    void aTombstoneThatIsPolledAgainStillDeletes() throws RejectionException {
        MappedTopic topic = new MappedTopic(ITEMS);
        topic.send("{'id':1}", null);
        topic.offset = 0;
        topic.changes = null;

        assertThat(topic.send("{'id':1}", null)).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRejectedInsertKeepsItsPlaceAmongTheDeletesOfItsRow(boolean deletedAgain) throws RejectionException {
        MappedTopic topic = new MappedTopic(ITEMS);
        String delete = record("plain", "d", "'id':1", 1_700_000_000_000L);
        List<Message> messages = new ArrayList<>(topic.send(delete));
        assertThatThrownBy(() -> topic.send(record(
                        "plain", "c", "'id':1,'title':'t','status':'on sale','price':'free'", 1_700_000_000_000L)))
                .hasMessageContaining("free");
        if (deletedAgain) {
            messages.addAll(topic.send(delete));
        }

        messages.add(new MappedTopic(ITEMS.replace("price: price, ", ""))
                .mapper
                .map(topic.rejected, Instant.ofEpochMilli(MappedTopic.TIMESTAMP))
                .get(0)
                .message());

        assertThat(liveTitles(messages)).hasSize(deletedAgain ? 0 : 1);
    }
}
