package dev.openrec.runner.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.openrec.core.OutageException;
import dev.openrec.core.feature.BuiltInFeatures;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.RejectionException;
import dev.openrec.core.retention.Retention;
import dev.openrec.core.serving.NewItemsRule;
import dev.openrec.core.serving.RedisWrite;
import dev.openrec.core.snapshot.TilingPolicy;
import dev.openrec.core.store.DirtyKey;
import dev.openrec.core.store.StateKeyPrefix;
import dev.openrec.history.files.VersionedJsonDocuments;
import dev.openrec.runner.fake.FakeStateStore;
import dev.openrec.serving.redis.RedisCommitMarker;
import dev.openrec.stream.fake.FakeRedis;
import dev.openrec.stream.fake.FaultInjector;
import dev.openrec.stream.fake.RecordingProgress;
import dev.openrec.stream.state.DurableKeyValueStore;
import dev.openrec.stream.state.StateContentSettings;
import dev.openrec.stream.state.WinnerProvenance;
import dev.openrec.testkit.RedisContents;
import dev.openrec.testkit.TestJson;
import dev.openrec.testkit.TestMessages;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LightEngineStateTest {
    private static final Instant NOW = Instant.ofEpochSecond(1_790_000_000);

    private final FakeStateStore durable = new FakeStateStore(FaultInjector.NONE);
    private final RecordingProgress notes = new RecordingProgress();

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void aHotEntityAndAHotMemberStayExactThroughRetractionsCommitsAndRestarts(int seed) throws RejectionException {
        Random random = new Random(seed);
        List<String> events = new ArrayList<>();
        for (int i = 0; i < 4000; i++) {
            String id = "e" + random.nextInt(2000);
            events.add(
                    random.nextInt(3) == 0
                            ? TestMessages.delete("event", NOW.toEpochMilli(), "{'eventId':'" + id + "'}")
                            : TestMessages.event(
                                    id,
                                    "u",
                                    "i" + random.nextInt(3),
                                    "click",
                                    NOW.getEpochSecond() - random.nextInt(i % 2 == 0 ? 50 : 4_000_000)));
        }
        LightEngineState state = open(NewItemsRule.DEFAULT_MAX_ITEMS, NOW);
        for (String event : events) {
            apply(state, Message.parse(event.getBytes(UTF_8), EntityType.EVENT));
            if (random.nextInt(100) == 0) {
                state.commit(List.of(), 0);
                state = random.nextInt(4) == 0 ? open(NewItemsRule.DEFAULT_MAX_ITEMS, NOW) : state;
            }
        }

        publishEverything(state)
                .assertIsRecountOf(
                        type -> type.equals("event") ? events : List.of(), NOW.getEpochSecond(), 0, "seed " + seed);
    }

    @Test
    void manyScenesAndUsersWhoseSetKeysCollideStayExactThoughEveryCommitIsCutShort() throws RejectionException {
        Random random = new Random(1);
        List<String> users = List.of("a", "a}:b", "a}:b}:c", "z");
        List<String> events = new ArrayList<>();
        for (int i = 0; i < 1500; i++) {
            String scene = random.nextBoolean()
                    ? "s" + random.nextInt(40)
                    : List.of("b}:c", "c", "b}:c}:c").get(random.nextInt(3));
            String event = "{'eventId':'e%d','userId':'%s','itemId':'i%d','scene':'%s','type':'click','time':'%d'}"
                    .formatted(
                            random.nextInt(900),
                            users.get(random.nextInt(4)),
                            random.nextInt(2),
                            scene,
                            NOW.getEpochSecond() - i);
            events.add(i % 5 == 0 ? TestMessages.delete("event", i, event) : TestMessages.insert("event", i, event));
        }
        AtomicInteger commits = new AtomicInteger();
        DurableKeyValueStore crashing = new FakeStateStore(boundary -> {
            if (boundary.equals("after state") && commits.decrementAndGet() == 0) {
                throw new OutageException("killed");
            }
        });
        StateContentSettings noRoom =
                new StateContentSettings(new NewItemsRule(1), TilingPolicy.DEFAULT, Retention.NONE, false, 1);

        for (int from = 0; from < events.size(); from += 300) {
            LightEngineState state = LightEngineState.open(crashing, noRoom, "", BuiltInFeatures.CATALOG, NOW, notes);
            state.setClock(NOW);
            for (String event : events.subList(from, from + 300)) {
                apply(state, Message.parse(event.getBytes(UTF_8), EntityType.EVENT));
            }
            commits.set(1 + from / 300 % 3);
            assertThatThrownBy(() -> state.commit(List.of(), 0)).hasMessage("killed");
        }

        LightEngineState state = LightEngineState.open(crashing, noRoom, "", BuiltInFeatures.CATALOG, NOW, notes);
        state.setClock(NOW);
        publishEverything(state)
                .assertIsRecountOf(type -> type.equals("event") ? events : List.of(), NOW.getEpochSecond(), 0, "");
    }

    @Test
    void aCommitKeepsItsStoredFieldNames() throws IOException {
        String stored = TestJson.quoted(
                "{'format':2,'layout':'l','positions':[],'receiptRevision':5,'newestCounted':6,'ledgerBuckets':1,'partlyLoaded':false}");
        CommitMetadata commit = new CommitMetadata(2, "l", List.of(), 5, 6, 1, false);

        assertThat(VersionedJsonDocuments.write(commit)).asString(UTF_8).isEqualTo(stored);
        assertThat(VersionedJsonDocuments.read(stored.getBytes(UTF_8), CommitMetadata.class, 2))
                .isEqualTo(commit);
    }

    @Test
    void aStateOfTheFirstFormatIsMadeAgain() {
        String first = "{'format':1,'layout':'%s rows=false','positions':[],'receiptRevision':5,'newestCounted':0}"
                .formatted(BuiltInFeatures.CATALOG.stateLayout());
        durable.commit(List.of(new DurableKeyValueStore.Entry(
                StateKeyPrefix.METADATA.start(), TestJson.quoted(first).getBytes(UTF_8))));

        assertThat(open(1, NOW).lastCommit()).isEmpty();
        assertThat(notes.messages).singleElement().asString().contains("another version", "made again from history");
    }

    @Test
    void aScenesItemsAreInRedissOrder() throws RejectionException {
        LightEngineState state = open(7, NOW);
        for (String item :
                List.of("a=5", "ab=5", "a\\u0000=5", "😀=5", "\\uffff=5", "z=-1", "y=-2.5", "x=1e9", "w=-3")) {
            String json = "{'id':'%s','scene':'s','pubTime':'%s'}".formatted((Object[]) item.split("=", -1));
            apply(state, Message.parse(TestJson.quoted(json).getBytes(UTF_8), EntityType.ITEM));
        }
        List<String> newestFirst = new ArrayList<>();

        state.writeBuilder()
                .build(
                        List.of(new DirtyKey.OfScene("s")),
                        write -> newestFirst.add(
                                ((RedisWrite.OfNewItem) write).item().identity()),
                        row -> {});

        assertThat(newestFirst).containsExactly("x", "😀", "\uffff", "ab", "a\0", "a", "z");
    }

    @Test
    void aDepartureCostsOneItemsWriteHoweverLargeTheSet() throws RejectionException {
        LightEngineState state = open(1500, NOW);
        for (int i = 0; i < 2000; i++) {
            apply(
                    state,
                    Message.parse(
                            TestJson.quoted("{'id':'i%d','scene':'s','pubTime':'%d'}".formatted(i, i))
                                    .getBytes(UTF_8),
                            EntityType.ITEM));
        }
        apply(
                state,
                Message.parse(TestMessages.delete("item", 1, "{'id':'i1999'}").getBytes(UTF_8), EntityType.ITEM));
        List<String> added = new ArrayList<>();

        state.writeBuilder()
                .buildLive(
                        List.of(new DirtyKey.OfScene("s")),
                        write -> added.add(((RedisWrite.OfNewItem) write).item().identity()),
                        row -> {});

        assertThat(added).containsExactly("i499");
    }

    @Test
    void aStateOfAnotherFormatOrLayoutOrFromAClockThatRanAheadIsMadeAgain() throws RejectionException {
        Instant ahead = NOW.plus(Duration.ofDays(1));
        LightEngineState state = open(1, ahead);
        apply(
                state,
                Message.parse(
                        TestMessages.event("e", "u", "i", "click", ahead.getEpochSecond())
                                .getBytes(UTF_8),
                        EntityType.EVENT));
        state.commit(List.of(), 0);
        LightEngineState slightlyBack = open(1, ahead.minusSeconds(3700));
        assertThat(publishEverything(slightlyBack)
                        .snapshots()
                        .get("user:u")
                        .at("/features/event_count")
                        .asInt())
                .isOne();
        assertThatThrownBy(() -> slightlyBack.setClock(NOW)).isInstanceOf(OutageException.class);

        LightEngineState emptied = open(1, NOW);
        assertThat(publishEverything(emptied).strings()).isEmpty();
        emptied.commit(List.of(), 0);
        LightEngineState withRows = LightEngineState.open(
                durable,
                new StateContentSettings(new NewItemsRule(1), TilingPolicy.DEFAULT, Retention.NONE, true, 1),
                "",
                BuiltInFeatures.CATALOG,
                NOW,
                notes);
        assertThat(withRows.lastCommit()).isEmpty();
        durable.commit(List.of(
                new DurableKeyValueStore.Entry(StateKeyPrefix.METADATA.start(), "{\"format\":2}".getBytes(UTF_8))));
        assertThat(open(1, NOW).lastCommit()).isEmpty();

        assertThat(notes.messages)
                .satisfiesExactly(
                        note -> assertThat(note).contains("clock"),
                        note -> assertThat(note).contains("another catalog, another hbase.enabled"),
                        note -> assertThat(note).contains("another version"));
    }

    private static void apply(LightEngineState state, Message message) {
        state.applyRecord(state.prepare(message, WinnerProvenance.Source.KAFKA), dirtyKey -> {});
    }

    private LightEngineState open(int newItems, Instant now) {
        LightEngineState state = LightEngineState.open(
                durable,
                new StateContentSettings(
                        new NewItemsRule(newItems), TilingPolicy.DEFAULT, Retention.NONE, false, 500_000),
                "",
                BuiltInFeatures.CATALOG,
                now,
                notes);
        state.setClock(now);
        return state;
    }

    private static RedisContents publishEverything(LightEngineState state) {
        state.commit(List.of(), 0);
        List<RedisWrite> writes = new ArrayList<>();
        DirtyKeyWriteBuilder builder = state.writeBuilder();
        for (var page = builder.nextServedKeys(); !page.isEmpty(); page = builder.nextServedKeys()) {
            builder.build(page, writes::add, row -> {});
        }
        FakeRedis redis = new FakeRedis(FaultInjector.NONE);
        redis.connect().write(writes, RedisCommitMarker.ofComplete(1, ""));
        return redis.served();
    }
}
