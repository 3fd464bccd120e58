package dev.openrec.cli.history;

import static dev.openrec.cli.output.HumanReadableFormats.count;
import static dev.openrec.cli.output.HumanReadableFormats.eventSummary;
import static dev.openrec.cli.output.HumanReadableFormats.isoTime;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.openrec.cli.output.CommandResultPrinter;
import dev.openrec.cli.output.ConsoleTextBuilder;
import dev.openrec.cli.output.FeatureValueText;
import dev.openrec.core.catalog.FormulaFormatter;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.message.Strings;
import dev.openrec.ingest.search.FeatureExplanation;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One feature's formula and value, and the events that count towards it. */
record FeatureExplanationPrinter(FeatureExplanation explanation) implements CommandResultPrinter {
    private static final Set<String> IN_SUMMARY = Set.of("type", "user", "item", "time");

    record Json(
            EntityKind entityType,
            String entityId,
            String feature,
            String formula,
            long asOfTime,

            @JsonInclude(JsonInclude.Include.ALWAYS) @Nullable
            Object value,

            long eventCount,
            long eventsBeforeWindow,
            List<EventJson> events) {}

    record EventJson(String identity, long time, Map<String, String> fields, String message) {}

    @Override
    public void describe(ConsoleTextBuilder text) {
        Json json = json();
        text.line(json.entityType + " " + json.entityId + ": " + json.feature + ", as of " + isoTime(json.asOfTime));
        text.row("Formula", json.formula);
        text.row("Value", FeatureValueText.of(json.feature, json.value));
        text.row("Reads", count(json.eventCount, "event"));
        if (json.eventsBeforeWindow > 0) {
            text.row("Too old", count(json.eventsBeforeWindow, "event") + " before the window");
        }

        for (FeatureExplanation.CountedEvent counted : explanation.listedEvents()) {
            String id = counted.message().field("eventId");
            text.line("  " + eventSummary(counted.event())
                    + counted.fields().entrySet().stream()
                            .filter(field -> !IN_SUMMARY.contains(field.getKey()))
                            .map(field -> "; " + field.getKey() + " " + field.getValue())
                            .collect(Collectors.joining())
                    + (Strings.isBlank(id) ? "" : "; event " + id));
        }
        long unlisted = json.eventCount - json.events.size();
        if (unlisted > 0) {
            text.paragraph("Not listed: " + count(unlisted, explanation.listsOldest() ? "newer event" : "older event")
                    + ". Raise --limit to see more.");
        }
    }

    @Override
    public Json json() {
        EntityRef entity = explanation.entity();
        return new Json(
                entity.kind(),
                entity.id(),
                explanation.feature().name(),
                FormulaFormatter.of(explanation.feature(), entity.kind()),
                explanation.asOfTime(),
                explanation.value(),
                explanation.eventCount(),
                explanation.eventsBeforeWindow(),
                explanation.listedEvents().stream()
                        .map(counted -> new EventJson(
                                counted.message().mutation().identity(),
                                counted.event().time(),
                                counted.fields(),
                                new String(counted.message().line(), UTF_8)))
                        .toList());
    }
}
