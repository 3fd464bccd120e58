package dev.openrec.cli.history;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.cli.output.CommandOutput;
import dev.openrec.cli.output.TextFormats;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.message.KafkaPosition;
import dev.openrec.core.message.MutationVersion;
import dev.openrec.core.message.Strings;
import dev.openrec.ingest.search.EntityExplanation;
import dev.openrec.ingest.search.IdentityVersions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** An entity's mutations, record by record. */
public record ExplainOutput(EntityExplanation explanation) implements CommandOutput {
    @Override
    public List<String> lines() {
        Entity entity = explanation.entity();
        long events = TextFormats.total(standings());
        List<String> lines = new ArrayList<>();
        lines.add(entity.kind() + " " + entity.id() + ": " + TextFormats.count(events, "event")
                + (events == 0 ? "" : " (" + TextFormats.breakdown(standings()) + ")"));
        IdentityVersions profile = explanation.profile();
        if (profile != null) {
            lines.addAll(List.of("", "Profile: " + (profile.winner().version().deleted() ? "deleted" : "live")));
            addMutations(lines, profile);
        }
        for (EntityExplanation.ExplainedEvent explained : explanation.events()) {
            String id = explained.biography().winner().message().field("eventId");
            lines.addAll(List.of(
                    "",
                    "Event " + (Strings.isBlank(id) ? "without an id" : id) + ": " + explained.standing() + "; "
                            + TextFormats.event(explained.event())));
            addMutations(lines, explained.biography());
        }
        if (events > explanation.events().size()) {
            lines.addAll(List.of(
                    "",
                    "Not listed: "
                            + TextFormats.count(events - explanation.events().size(), "older event")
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
                        .map(explained -> new TreeMap<>(Map.of(
                                "identity",
                                        explained
                                                .biography()
                                                .winner()
                                                .message()
                                                .mutation()
                                                .identity(),
                                "standing", explained.standing().toString(),
                                "mutations", json(explained.biography()))))
                        .toList());
        return json;
    }

    private Map<String, Long> standings() {
        Map<String, Long> standings = new LinkedHashMap<>();
        explanation.countsByStatus().forEach((status, count) -> standings.put(status.toString(), count));
        return standings;
    }

    private static void addMutations(List<String> lines, IdentityVersions versions) {
        for (IdentityVersions.Entry entry : versions.entries()) {
            MutationVersion version = entry.version();
            lines.add("  " + (entry.equals(versions.winner()) ? "won   " : "lost  ")
                    + (version.deleted() ? "delete" : "upsert")
                    + (version.occurredAt() == 0
                            ? " without an occurredAt"
                            : " at " + Instant.ofEpochMilli(version.occurredAt()))
                    + arrivalOf(version.position())
                    + ": " + why(entry, versions));
            lines.add("        " + entry.file() + " line " + entry.line()
                    + (entry.copies() == 1 ? "" : ", and " + TextFormats.count(entry.copies() - 1, "repeat")));
        }
    }

    private static String arrivalOf(KafkaPosition position) {
        return position.isNone()
                ? ""
                : ", sent at " + Instant.ofEpochMilli(position.timestampMillis()) + " as offset " + position.offset();
    }

    private static List<Map<String, Object>> json(IdentityVersions versions) {
        return versions.entries().stream()
                .map(entry -> {
                    Map<String, Object> json = new LinkedHashMap<>();
                    json.put("won", entry.equals(versions.winner()));
                    json.put("why", why(entry, versions));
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
    private static String why(IdentityVersions.Entry entry, IdentityVersions versions) {
        if (versions.entries().size() == 1) {
            return "the only version";
        }
        boolean won = entry.equals(versions.winner());
        return switch (entry.version()
                .decidingCriterion(versions.entries().get(won ? 1 : 0).version())) {
            case OCCURRED_AT -> won ? "the latest occurredAt" : "an earlier occurredAt";
            case DELETED -> won ? "a delete wins a tie" : "a delete with the same occurredAt wins";
            case KAFKA_POSITION -> won ? "the latest Kafka record" : "a later Kafka record wins";
            case BUSINESS_TIME -> "the same occurredAt, and " + (won ? "a later" : "an earlier") + " business time";
            case DIGEST -> "the same times, and a " + (won ? "greater" : "smaller") + " hash of its content";
        };
    }
}
