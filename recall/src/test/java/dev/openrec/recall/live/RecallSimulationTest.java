package dev.openrec.recall.live;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.core.message.EntityType;
import dev.openrec.recall.model.ActionWeights;
import dev.openrec.recall.model.UserRecommendationSettings;
import dev.openrec.runner.FailureSimulation;
import dev.openrec.stream.listener.StreamPlugin;
import dev.openrec.stream.runtime.StreamContext;
import dev.openrec.testkit.RandomShoppingMessages;
import dev.openrec.testkit.RecallRecount;
import dev.openrec.testkit.TestJson;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Runs the stream's seeded failures with recall plugged in, and compares the users' lists with the slow recount. */
class RecallSimulationTest {
    /** Short enough for lists to expire within a story. */
    private static final UserRecommendationSettings RULES = new UserRecommendationSettings(
            ActionWeights.DEFAULT, Set.of("buy"), Duration.ofSeconds(60), Duration.ofSeconds(90), 3);

    @Test
    void everyStoryOfFailureEndsWithTheListsOfTheRecount() {
        LongStream.range(0, Long.getLong("seeds", 1000))
                .filter(seed -> seed % 3 == 0)
                .parallel()
                .forEach(seed -> {
                    Story story = new Story(seed);
                    try {
                        story.run();
                    } catch (RuntimeException e) {
                        throw new AssertionError("seed " + seed, e);
                    }
                    story.checkLists();
                });
    }

    private static final class Story extends FailureSimulation {
        private final FakeRecommendationTable table = new FakeRecommendationTable(this::at);
        private final FakeRecallModelSource models = new FakeRecallModelSource(random);

        Story(long seed) {
            super(seed);
        }

        @Override
        protected List<Map.Entry<EntityType, String>> messages() {
            List<Map.Entry<EntityType, String>> all = super.messages();
            RandomShoppingMessages shopping = new RandomShoppingMessages(seed, "");
            shopping.events(30, START - 60, 6 + random.nextInt(10))
                    .forEach(line -> all.add(Map.entry(EntityType.EVENT, line)));
            shopping.items(8).forEach(line -> all.add(Map.entry(EntityType.ITEM, line)));
            return all;
        }

        @Override
        protected StreamPlugin plugin(StreamContext context) {
            return new RecommendationStreamPlugin(context, RULES, models, () -> table);
        }

        @Override
        protected void betweenSteps() {
            if (oneIn(40)) {
                models.build(random);
            }
        }

        void checkLists() {
            long now = clock.instant().getEpochSecond();
            Map<String, String> expected = new RecallRecount(folder.lines("event"), folder.lines("item"), now)
                    .lists(
                            models.built(),
                            now,
                            RULES.window().toSeconds(),
                            RULES.expiry().toSeconds(),
                            RULES.size());
            List<String> inRedis = redis.keyGroups().values().stream()
                    .flatMap(user -> user.valuesByKey().values().stream())
                    .map(json -> new String(json, UTF_8))
                    .toList();
            for (List<String> stored : List.of(inRedis, table.documents())) {
                assertThat(RecallRecount.byKey(stored.stream()
                                .filter(json ->
                                        TestJson.parse(json).path("expiresAt").asLong() > now)
                                .toList()))
                        .as(name)
                        .isEqualTo(expected);
            }
        }
    }
}
