package dev.openrec.cli.history;

import static dev.openrec.cli.output.HumanReadableFormats.duration;
import static dev.openrec.cli.output.HumanReadableFormats.size;
import static dev.openrec.cli.output.HumanReadableFormats.total;
import static java.util.Objects.requireNonNull;

import dev.openrec.cli.output.CommandResultPrinter;
import dev.openrec.cli.output.ConsoleTextBuilder;
import dev.openrec.cli.settings.RetentionSettings;
import dev.openrec.retention.space.SpaceUsage;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The part of {@code history inspect} that says what takes space. */
record SpaceUsagePrinter(SpaceUsage usage) implements CommandResultPrinter {
    record Json(
            Map<String, Long> dataFolder, Map<String, Long> redis, boolean redisIsSampled, Map<String, Long> savings) {}

    @Override
    public void describe(ConsoleTextBuilder text) {
        describe("On disk: " + size(total(usage.dataFolder())), usage.dataFolder(), text);
        if (usage.redis().isEmpty()) {
            text.paragraph("Redis is empty, or is not named.");
        } else {
            describe(
                    "In Redis: " + size(total(usage.redis()))
                            + (usage.redisIsSampled() ? ", estimated from a sample of its keys" : ""),
                    usage.redis(),
                    text);
        }
        describe("What each setting would free now:", savings(), text);
    }

    @Override
    public Json json() {
        return new Json(usage.dataFolder(), usage.redis(), usage.redisIsSampled(), savings());
    }

    private Map<String, Long> savings() {
        Map<String, Long> bySetting = new LinkedHashMap<>();
        for (SpaceUsage.Saving saving : usage.savings()) {
            String period = duration(saving.period());
            bySetting.put(
                    switch (saving.subject()) {
                        case SNAPSHOTS -> RetentionSettings.assignment(requireNonNull(saving.entity()), period);
                        case EVENT_SETS -> "retention.event-sets=" + period;
                        case DISLIKES -> "retention.dislikes=" + period;
                        case REJECTED_RECORDS -> "retention.rejected=" + period;
                        case HISTORY -> "history expire --older-than " + period;
                    },
                    saving.bytes());
        }
        return bySetting;
    }

    private static void describe(String heading, Map<String, Long> sizes, ConsoleTextBuilder text) {
        List<List<String>> rows = sizes.entrySet().stream()
                .map(entry -> List.of(entry.getKey(), size(entry.getValue())))
                .toList();
        text.paragraph(heading);
        text.table("  %-" + ConsoleTextBuilder.widthOf(0, rows) + "s %12s", rows);
    }
}
