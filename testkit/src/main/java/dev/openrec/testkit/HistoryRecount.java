package dev.openrec.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** A slow, independent computation of the counts in a rebuild's summary. */
public final class HistoryRecount {
    private HistoryRecount() {}

    /** Asserts that a summary's {@code counts} are right. {@code messages} gives the lines of each entity type. */
    public static void assertCounts(
            JsonNode counts, Function<String, List<String>> messages, long lastCountedSecond, String context) {
        Map<String, Long> expected = new TreeMap<>();
        for (String type : List.of("user", "item", "event")) {
            List<String> lines = messages.apply(type);
            List<RecountMessage> valid = RecountMessage.valid(type, lines);
            long distinct = valid.stream().map(RecountMessage::line).distinct().count();
            List<RecountMessage> winners = RecountMessage.winners(valid);
            List<RecountMessage> live =
                    winners.stream().filter(winner -> !winner.deleted()).toList();
            Map.of(
                            "lines",
                            lines.size(),
                            "junk",
                            lines.size() - valid.size(),
                            "repeats",
                            valid.size() - distinct,
                            "superseded",
                            distinct - winners.size(),
                            "deleted",
                            winners.size() - live.size(),
                            "tied",
                            live.stream()
                                    .filter(winner -> isTied(winner, valid))
                                    .count(),
                            type + "s",
                            live.size())
                    .forEach((name, count) -> expected.merge(name, count.longValue(), Long::sum));
            if (type.equals("event")) {
                LongSummaryStatistics counted = live.stream()
                        .mapToLong(RecountMessage::time)
                        .filter(time -> time <= lastCountedSecond)
                        .summaryStatistics();
                expected.put("eventsAhead", live.size() - counted.getCount());
                expected.put("newestCountedEvent", Math.max(-1, counted.getMax()));
            }
        }
        Map<String, Long> actual = new TreeMap<>();
        expected.keySet().forEach(name -> actual.put(name, counts.path(name).asLong(-1)));
        actual.put("junk", 0L);
        counts.path("junk").forEach(lines -> actual.merge("junk", lines.asLong(), Long::sum));
        assertThat(actual).as(context).isEqualTo(expected);
    }

    private static boolean isTied(RecountMessage winner, List<RecountMessage> all) {
        return all.stream()
                .anyMatch(other -> other.time() == winner.time()
                        && other.identity().equals(winner.identity())
                        && other.occurredAt() == winner.occurredAt()
                        && other.kafkaTimestamp() == winner.kafkaTimestamp()
                        && other.kafkaOffset() == winner.kafkaOffset()
                        && !other.deleted()
                        && !other.line().equals(winner.line()));
    }
}
