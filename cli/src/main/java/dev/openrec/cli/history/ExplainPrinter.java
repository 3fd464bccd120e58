package dev.openrec.cli.history;

import static dev.openrec.cli.output.HumanReadableFormats.breakdown;
import static dev.openrec.cli.output.HumanReadableFormats.count;
import static dev.openrec.cli.output.HumanReadableFormats.eventSummary;
import static dev.openrec.cli.output.HumanReadableFormats.total;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.cli.output.CommandResultPrinter;
import dev.openrec.cli.output.ConsoleTextBuilder;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.message.KafkaTimestampAndOffset;
import dev.openrec.core.message.MutationVersion;
import dev.openrec.core.message.Strings;
import dev.openrec.ingest.search.EntityMutationListing;
import dev.openrec.ingest.search.IdentityMutationList;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The mutations of an entity's profile and of each of its events, with the reason why each won or lost. */
record ExplainPrinter(EntityMutationListing explanation) implements CommandResultPrinter {
    record Json(
            EntityKind entityType,
            String entityId,
            Map<EntityMutationListing.EventStatus, Long> eventsByStanding,
            List<MutationJson> profile,
            List<EventJson> events) {}

    record EventJson(String identity, List<MutationJson> mutations, EntityMutationListing.EventStatus standing) {}

    record MutationJson(
            boolean won,
            String why,
            boolean deleted,
            long occurredAt,
            String file,
            long line,
            long copies,
            String message) {}

    @Override
    public void describe(ConsoleTextBuilder text) {
        EntityRef entity = explanation.entity();
        long events = total(explanation.countsByStatus());
        text.line(entity.kind() + " " + entity.id() + ": " + count(events, "event")
                + (events == 0 ? "" : " (" + breakdown(explanation.countsByStatus()) + ")"));
        IdentityMutationList profile = explanation.profile();
        if (profile != null) {
            text.paragraph("Profile: " + (profile.winner().version().deleted() ? "deleted" : "live"));
            describeMutations(text, profile);
        }
        for (EntityMutationListing.ExplainedEvent event : explanation.events()) {
            String id = event.versions().winner().message().field("eventId");
            text.paragraph("Event " + (Strings.isBlank(id) ? "without an id" : id) + ": " + event.status() + "; "
                    + eventSummary(event.event()));
            describeMutations(text, event.versions());
        }
        long unlisted = events - explanation.events().size();
        if (unlisted > 0) {
            text.paragraph("Not listed: " + count(unlisted, "older event") + ". Raise --limit to see more.");
        }
    }

    @Override
    public Json json() {
        List<MutationJson> profile = explanation.profile() == null ? List.of() : toJson(explanation.profile());
        List<EventJson> events = new ArrayList<>();
        for (EntityMutationListing.ExplainedEvent event : explanation.events()) {
            String identity = event.versions().winner().message().mutation().identity();
            events.add(new EventJson(identity, toJson(event.versions()), event.status()));
        }
        EntityRef entity = explanation.entity();
        return new Json(entity.kind(), entity.id(), explanation.countsByStatus(), profile, events);
    }

    private void describeMutations(ConsoleTextBuilder text, IdentityMutationList versions) {
        for (IdentityMutationList.Entry entry : versions.entries()) {
            MutationVersion version = entry.version();
            KafkaTimestampAndOffset position = version.position();
            text.line("  " + (entry.equals(versions.winner()) ? "won   " : "lost  ")
                    + (version.deleted() ? "delete" : "upsert")
                    + (version.occurredAt() == 0
                            ? " without an occurredAt"
                            : " at " + Instant.ofEpochMilli(version.occurredAt()))
                    + (position.isNone()
                            ? ""
                            : (position.timestampMillis() == 0
                                            ? ","
                                            : ", sent at " + Instant.ofEpochMilli(position.timestampMillis()))
                                    + " as offset " + position.offset())
                    + ": " + why(entry, versions));
            text.line("        " + entry.file() + " line "
                    + explanation.lineNumbers().of(entry.place())
                    + (entry.copies() == 1 ? "" : ", and " + count(entry.copies() - 1, "repeat")));
        }
    }

    private List<MutationJson> toJson(IdentityMutationList versions) {
        return versions.entries().stream()
                .map(entry -> new MutationJson(
                        entry.equals(versions.winner()),
                        why(entry, versions),
                        entry.version().deleted(),
                        entry.version().occurredAt(),
                        entry.file(),
                        explanation.lineNumbers().of(entry.place()),
                        entry.copies(),
                        new String(entry.message().line(), UTF_8)))
                .toList();
    }

    /** Compares the winner with the runner-up, and any other mutation with the winner. */
    private static String why(IdentityMutationList.Entry entry, IdentityMutationList versions) {
        if (versions.entries().size() == 1) {
            return "the only version";
        }
        boolean won = entry.equals(versions.winner());
        MutationVersion rival = versions.entries().get(won ? 1 : 0).version();
        return switch (entry.version().decidingCriterion(rival)) {
            case OCCURRED_AT -> won ? "the latest occurredAt" : "an earlier occurredAt";
            case DELETED -> won ? "a delete wins a tie" : "a delete with the same occurredAt wins";
            case KAFKA_POSITION -> won ? "the latest Kafka record" : "a later Kafka record wins";
            case BUSINESS_TIME -> "the same occurredAt, and " + (won ? "a later" : "an earlier") + " business time";
            case DIGEST -> "the same times, and a " + (won ? "greater" : "smaller") + " hash of its content";
        };
    }
}
