package dev.openrec.stream.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.openrec.core.OutageException;
import dev.openrec.core.feature.BuiltInFeatures;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Rejection;
import dev.openrec.core.serving.NewItems;
import dev.openrec.core.serving.Write;
import dev.openrec.stores.redis.Receipt;
import dev.openrec.stream.fake.FakeKeyValues;
import dev.openrec.stream.fake.FakeRedis;
import dev.openrec.stream.fake.Faults;
import dev.openrec.stream.fake.Notes;
import dev.openrec.testkit.Json;
import dev.openrec.testkit.Messages;
import dev.openrec.testkit.Served;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.SortedMap;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StreamStateTest {
    private static final Instant NOW = Instant.ofEpochSecond(1_790_000_000);

    private final FakeKeyValues durable = new FakeKeyValues(Faults.NONE);
    private final Notes notes = new Notes();

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void aHotEntityAndAHotMemberStayExactThroughRetractionsCommitsAndRestarts(int seed) throws Rejection {
        Random random = new Random(seed);
        List<String> events = new ArrayList<>();
        for (int i = 0; i < 4000; i++) {
            String id = "e" + random.nextInt(2000);
            events.add(
                    random.nextInt(3) == 0
                            ? Messages.delete("event", NOW.toEpochMilli(), "{'eventId':'" + id + "'}")
                            : Messages.event(
                                    id,
                                    "u",
                                    "i" + random.nextInt(3),
                                    "click",
                                    NOW.getEpochSecond() - random.nextInt(i % 2 == 0 ? 50 : 4_000_000)));
        }
        StreamState state = open(NewItems.DEFAULT_MAX_ITEMS, NOW);
        for (String event : events) {
            state.applyRecord(Message.parse(event.getBytes(UTF_8), EntityType.EVENT), target -> {});
            if (random.nextInt(100) == 0) {
                state.commit(List.of(), 0);
                state = random.nextInt(4) == 0 ? open(NewItems.DEFAULT_MAX_ITEMS, NOW) : state;
            }
        }

        publishEverything(state)
                .assertIsRecountOf(
                        type -> type.equals("event") ? events : List.of(), NOW.getEpochSecond(), 0, "seed " + seed);
    }

    @Test
    void aScenesItemsAreInRedissOrder() throws Rejection {
        StreamState state = open(7, NOW);
        for (String item :
                List.of("a=5", "ab=5", "a\\u0000=5", "😀=5", "\\uffff=5", "z=-1", "y=-2.5", "x=1e9", "w=-3")) {
            String json = "{'id':'%s','scene':'s','pubTime':'%s'}".formatted((Object[]) item.split("=", -1));
            state.applyRecord(Message.parse(Json.quoted(json).getBytes(UTF_8), EntityType.ITEM), target -> {});
        }
        List<String> newestFirst = new ArrayList<>();

        state.publish(
                new Target.OfScene("s"),
                write -> newestFirst.add(((Write.OfNewItem) write).item().identity()),
                row -> {});

        assertThat(newestFirst).containsExactly("x", "😀", "\uffff", "ab", "a\0", "a", "z");
    }

    @Test
    void aDepartureCostsOneItemsWriteHoweverLargeTheSet() throws Rejection {
        StreamState state = open(1500, NOW);
        for (int i = 0; i < 2000; i++) {
            state.applyRecord(
                    Message.parse(
                            Json.quoted("{'id':'i%d','scene':'s','pubTime':'%d'}".formatted(i, i))
                                    .getBytes(UTF_8),
                            EntityType.ITEM),
                    target -> {});
        }
        state.applyRecord(
                Message.parse(Messages.delete("item", 1, "{'id':'i1999'}").getBytes(UTF_8), EntityType.ITEM),
                target -> {});
        List<String> added = new ArrayList<>();

        state.publishChange(
                new Target.OfScene("s"),
                write -> added.add(((Write.OfNewItem) write).item().identity()),
                row -> {});

        assertThat(added).containsExactly("i499");
    }

    @Test
    void aStateOfAnotherFormatOrLayoutOrFromAClockThatRanAheadIsMadeAgain() throws Rejection {
        Instant ahead = NOW.plus(Duration.ofDays(1));
        StreamState state = open(1, ahead);
        state.applyRecord(
                Message.parse(
                        Messages.event("e", "u", "i", "click", ahead.getEpochSecond())
                                .getBytes(UTF_8),
                        EntityType.EVENT),
                target -> {});
        state.commit(List.of(), 0);
        StreamState slightlyBack = open(1, ahead.minusSeconds(3700));
        assertThat(publishEverything(slightlyBack)
                        .snapshots()
                        .get("user:u")
                        .at("/features/event_count")
                        .asInt())
                .isOne();
        assertThatThrownBy(() -> slightlyBack.setClock(NOW)).isInstanceOf(OutageException.class);

        StreamState emptied = open(1, NOW);
        assertThat(publishEverything(emptied).strings()).isEmpty();
        emptied.commit(List.of(), 0);
        StreamState withRows = StreamState.open(
                durable, new StreamState.Shape(new NewItems(1), true, 1), BuiltInFeatures.CATALOG, NOW, notes);
        assertThat(withRows.bookmark()).isEmpty();
        SortedMap<byte[], Optional<byte[]>> later = new TreeMap<>(Arrays::compareUnsigned);
        later.put(Space.BOOKMARK.start(), Optional.of("{\"format\":2}".getBytes(UTF_8)));
        durable.commit(later);
        assertThat(open(1, NOW).bookmark()).isEmpty();

        assertThat(notes.said)
                .satisfiesExactly(
                        note -> assertThat(note).contains("clock"),
                        note -> assertThat(note).contains("another catalog or another hbase.enabled"),
                        note -> assertThat(note).contains("another version"));
    }

    private StreamState open(int newItems, Instant now) {
        StreamState state = StreamState.open(
                durable,
                new StreamState.Shape(new NewItems(newItems), false, 500_000),
                BuiltInFeatures.CATALOG,
                now,
                notes);
        state.setClock(now);
        return state;
    }

    private static Served publishEverything(StreamState state) {
        state.commit(List.of(), 0);
        List<Write> writes = new ArrayList<>();
        for (state.backlog().addEverything(); state.backlog().mayHaveMore(); ) {
            state.backlog().take().forEach(target -> state.publish(target, writes::add, row -> {}));
        }
        FakeRedis redis = new FakeRedis(Faults.NONE);
        redis.connect().write(writes, Receipt.of(1, true, ""));
        return redis.served();
    }
}
