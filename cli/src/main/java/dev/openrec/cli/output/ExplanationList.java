package dev.openrec.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.backfill.search.Biography;
import dev.openrec.backfill.search.Explanation;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.message.KafkaPosition;
import dev.openrec.core.message.Text;
import dev.openrec.core.message.Version;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** An entity's mutations, record by record. */
public record ExplanationList(Explanation explanation) implements Printable {
    @Override
    public List<String> lines() {
        Entity entity = explanation.entity();
        long events = Words.total(standings());
        List<String> lines = new ArrayList<>();
        lines.add(entity.kind() + " " + entity.id() + ": " + Words.count(events, "event")
                + (events == 0 ? "" : " (" + Words.breakdown(standings()) + ")"));
        Biography profile = explanation.profile();
        if (profile != null) {
            lines.addAll(List.of("", "Profile: " + (profile.winner().version().deleted() ? "deleted" : "live")));
            addMutations(lines, profile);
        }
        for (Explanation.Story story : explanation.events()) {
            String id = story.biography().winner().message().field("eventId");
            lines.addAll(List.of(
                    "",
                    "Event " + (Text.isBlank(id) ? "without an id" : id) + ": " + story.standing() + "; "
                            + Words.event(story.event())));
            addMutations(lines, story.biography());
        }
        if (events > explanation.events().size()) {
            lines.addAll(List.of(
                    "",
                    "Not listed: " + Words.count(events - explanation.events().size(), "older event")
                            + ". Raise --limit to see more."));
        }
        return lines;
    }

    @Override
    public Map<String, Object> json() {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("entityType", explanation.entity().kind().toString());
        json.put("entityId", explanation.entity().id());
        json.put("eventsByStanding", standings());
        json.put("profile", explanation.profile() == null ? List.of() : json(explanation.profile()));
        json.put(
                "events",
                explanation.events().stream()
                        .map(story -> new TreeMap<>(Map.of(
                                "identity",
                                        story.biography()
                                                .winner()
                                                .message()
                                                .mutation()
                                                .identity(),
                                "standing", story.standing().toString(),
                                "mutations", json(story.biography()))))
                        .toList());
        return json;
    }

    private Map<String, Long> standings() {
        Map<String, Long> standings = new LinkedHashMap<>();
        explanation.standings().forEach((standing, count) -> standings.put(standing.toString(), count));
        return standings;
    }

    private static void addMutations(List<String> lines, Biography biography) {
        for (Biography.Entry entry : biography.entries()) {
            Version version = entry.version();
            lines.add("  " + (entry.equals(biography.winner()) ? "won   " : "lost  ")
                    + (version.deleted() ? "delete" : "upsert")
                    + (version.occurredAt() == 0
                            ? " without an occurredAt"
                            : " at " + Instant.ofEpochMilli(version.occurredAt()))
                    + arrivalOf(version.position())
                    + ": " + why(entry, biography));
            lines.add("        " + entry.file() + " line " + entry.line()
                    + (entry.copies() == 1 ? "" : ", and " + Words.count(entry.copies() - 1, "repeat")));
        }
    }

    private static String arrivalOf(KafkaPosition position) {
        return position.isNone()
                ? ""
                : ", sent at " + Instant.ofEpochMilli(position.timestampMillis()) + " as offset " + position.offset();
    }

    private static List<Map<String, Object>> json(Biography biography) {
        return biography.entries().stream()
                .map(entry -> {
                    Map<String, Object> json = new LinkedHashMap<>();
                    json.put("won", entry.equals(biography.winner()));
                    json.put("why", why(entry, biography));
                    json.put("deleted", entry.version().deleted());
                    json.put("occurredAt", entry.version().occurredAt());
                    json.put("file", entry.file());
                    json.put("line", entry.line());
                    json.put("copies", entry.copies());
                    json.put("message", new String(entry.message().line(), UTF_8));
                    return json;
                })
                .toList();
    }

    /** The winner is held against the runner-up, and every other against the winner. */
    private static String why(Biography.Entry entry, Biography biography) {
        if (biography.entries().size() == 1) {
            return "the only version";
        }
        boolean won = entry.equals(biography.winner());
        return switch (entry.version()
                .groundAgainst(biography.entries().get(won ? 1 : 0).version())) {
            case OCCURRED_AT -> won ? "the latest occurredAt" : "an earlier occurredAt";
            case DELETED -> won ? "a delete wins a tie" : "a delete with the same occurredAt wins";
            case KAFKA_POSITION -> won ? "the latest Kafka record" : "a later Kafka record wins";
            case BUSINESS_TIME -> "the same occurredAt, and " + (won ? "a later" : "an earlier") + " business time";
            case DIGEST -> "the same times, and a " + (won ? "greater" : "smaller") + " hash of its content";
        };
    }
}
