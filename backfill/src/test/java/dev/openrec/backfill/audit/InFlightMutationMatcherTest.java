package dev.openrec.backfill.audit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.core.btree.PageStore;
import dev.openrec.core.feature.AsOfTime;
import dev.openrec.core.feature.BuiltInFeatures;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.feature.EventProjection;
import dev.openrec.core.feature.Lookahead;
import dev.openrec.core.fold.BatchSnapshotAggregator;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Event;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.message.RejectionException;
import dev.openrec.core.snapshot.ParsedRedisSnapshot;
import dev.openrec.core.snapshot.Snapshot;
import dev.openrec.core.snapshot.SnapshotEventCountDiff;
import dev.openrec.core.snapshot.TilingPolicy;
import dev.openrec.history.files.SpillingDistinctCounter;
import dev.openrec.testkit.RandomMessages;
import dev.openrec.testkit.TestMessages;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InFlightMutationMatcherTest {
    private static final long NOW = 1_790_000_000;
    private static final AsOfTime CLOCK = new AsOfTime.Now(NOW);
    private static final EntityRef ITEM = new EntityRef(EntityKind.ITEM, "i1");
    private static final int FILES = 3;
    private static final int LINES = 25;

    @ParameterizedTest
    @ValueSource(ints = {0, 5})
    void aSnapshotOfAnyPrefixesIsExplainedAndOneThatLacksAnEarlierEventIsNot(int maxBuckets) throws IOException {
        for (int seed = 0; seed < 150; seed++) {
            Random random = new Random(seed);
            List<Message> all = valid(new RandomMessages(seed, NOW, "").events(300));
            List<Message> earlier = new ArrayList<>(all.subList(FILES * LINES, all.size()));
            List<Message> taken = new ArrayList<>(earlier);
            for (int file = 0; file < FILES; file++) {
                taken.addAll(all.subList(file * LINES, file * LINES + random.nextInt(LINES + 1)));
            }
            ParsedRedisSnapshot stored = ParsedRedisSnapshot.parse(
                            fold(liveEvents(taken), CLOCK, new TilingPolicy.Budget(maxBuckets))
                                    .json())
                    .orElseThrow();
            List<Message> inFlight = all.subList(0, FILES * LINES);

            assertThat(search(stored, earlier, inFlight))
                    .as("seed %d", seed)
                    .isEqualTo(InFlightMutationMatcher.Result.FOUND);

            earlier.addAll(valid(List.of(TestMessages.event("lacking", "u", "i1", "only here", NOW - 7))));
            assertThat(search(stored, earlier, inFlight))
                    .as("seed %d", seed)
                    .isEqualTo(InFlightMutationMatcher.Result.NOT_FOUND);
        }
    }

    private static InFlightMutationMatcher.Result search(
            ParsedRedisSnapshot stored, List<Message> earlier, List<Message> newLines) throws IOException {
        Map<String, Message> winners = winners(earlier);
        Map<String, InFlightMutations.IdentityChanges> identities = new HashMap<>();
        for (int line = 0; line < newLines.size(); line++) {
            Mutation mutation = newLines.get(line).mutation();
            Message before = winners.get(mutation.identity());
            if (before == null
                    || mutation.version().supersedes(before.mutation().version())) {
                identities
                        .computeIfAbsent(
                                mutation.identity(),
                                absent -> new InFlightMutations.IdentityChanges(
                                        EntityType.EVENT,
                                        before == null ? null : before.line(),
                                        new ArrayList<>(),
                                        EventProjection.NONE))
                        .lines()
                        .add(new InFlightMutations.NewLine(
                                line / LINES, line, newLines.get(line).line()));
            }
        }
        identities
                .values()
                .removeIf(identity -> identity.versions().stream()
                        .allMatch(version -> liveEvents(List.of(version)).isEmpty()));
        List<Event> base = liveEvents(earlier);
        SnapshotEventCountDiff surplus =
                new SnapshotEventCountDiff(stored, fold(base, new AsOfTime.Fixed(stored.asOfTime()), stored.tiling()));
        return new InFlightMutationMatcher(
                        ITEM, new InFlightMutations(List.copyOf(identities.values())), surplus, CLOCK)
                .run(2000, (retracted, added) -> {
                    List<Event> events = new ArrayList<>(base);
                    retracted.forEach(events::remove);
                    events.addAll(added);
                    return stored.differencesFrom(fold(events, new AsOfTime.Fixed(stored.asOfTime()), stored.tiling()))
                            .isEmpty();
                });
    }

    private static Snapshot fold(List<Event> events, AsOfTime asOf, TilingPolicy tiling) {
        BatchSnapshotAggregator fold = new BatchSnapshotAggregator(
                BuiltInFeatures.CATALOG,
                ITEM,
                asOf,
                tiling,
                Lookahead.NONE,
                () -> new SpillingDistinctCounter(new File("target")),
                () -> {
                    throw new AssertionError("Items have no preference features");
                },
                PageStore.NONE);
        events.stream().sorted(Comparator.comparingLong(Event::time).reversed()).forEach(fold::add);
        return fold.finish();
    }

    private static List<Event> liveEvents(List<Message> messages) {
        return winners(messages).values().stream()
                .filter(winner -> !winner.mutation().version().deleted())
                .map(winner -> ((Mutation.OfEvent) winner.mutation()).event())
                .filter(event -> EntityRef.namedBy(event).contains(ITEM))
                .toList();
    }

    private static Map<String, Message> winners(List<Message> messages) {
        return messages.stream()
                .collect(Collectors.toMap(
                        message -> message.mutation().identity(),
                        message -> message,
                        BinaryOperator.maxBy(Comparator.comparing(
                                message -> message.mutation().version()))));
    }

    private static List<Message> valid(List<String> lines) {
        List<Message> messages = new ArrayList<>();
        for (String line : lines) {
            try {
                messages.add(Message.parse(line.getBytes(UTF_8), EntityType.EVENT));
            } catch (RejectionException junk) {
                // History holds only valid messages.
            }
        }
        return messages;
    }
}
