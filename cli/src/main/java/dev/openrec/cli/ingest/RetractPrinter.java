package dev.openrec.cli.ingest;

import static dev.openrec.cli.output.HumanReadableFormats.breakdown;
import static dev.openrec.cli.output.HumanReadableFormats.count;
import static dev.openrec.cli.output.HumanReadableFormats.eventSummary;
import static dev.openrec.cli.output.HumanReadableFormats.isoTime;
import static dev.openrec.cli.output.HumanReadableFormats.number;
import static dev.openrec.cli.output.HumanReadableFormats.unknownIds;

import dev.openrec.cli.output.CommandResultPrinter;
import dev.openrec.cli.output.ConsoleTextBuilder;
import dev.openrec.ingest.search.RetractionStatistics;
import java.util.LongSummaryStatistics;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The events that {@code retract} has matched. {@code written} says whether their tombstones were appended. */
record RetractPrinter(RetractionStatistics matched, boolean written, String nextCommand)
        implements CommandResultPrinter {
    record Json(
            boolean dryRun,
            long events,
            long users,
            long items,
            Map<String, Long> actions,
            @Nullable String firstTime,
            @Nullable String lastTime,
            long tombstones,
            long deletedLater,
            long alreadyRetracted,
            int usersUnmatched,
            int itemsUnmatched) {}

    @Override
    public void describe(ConsoleTextBuilder text) {
        if (matched.events() == 0) {
            text.line("Nothing to retract: no event matches.");
        } else {
            text.line((written ? "Retracted " : "Matched ") + count(matched.events(), "event") + " of "
                    + count(matched.users(), "user") + " on " + count(matched.items(), "item") + ".");
            LongSummaryStatistics times = matched.times();
            text.row("Times", isoTime(times.getMin()) + " to " + isoTime(times.getMax()));
            text.row("Actions", breakdown(matched.actions()));
            matched.examples().forEach(event -> text.row("Example", eventSummary(event)));
        }
        if (matched.deletedLater() > 0) {
            text.note(number(matched.deletedLater())
                    + " of them were deleted later, but are still in past training samples.");
        }
        if (matched.alreadyRetracted() > 0) {
            text.note("Retracted before, and left out: " + count(matched.alreadyRetracted(), "event") + ".");
        }
        if (!matched.usersUnmatched().isEmpty()) {
            text.note("Nothing matches " + unknownIds(matched.usersUnmatched(), "user"));
        }
        if (!matched.itemsUnmatched().isEmpty()) {
            text.note("Nothing matches " + unknownIds(matched.itemsUnmatched(), "item"));
        }
        if (matched.events() > 0) {
            String tombstones = count(matched.tombstones(), "tombstone");
            text.line(
                    written
                            ? "Appended " + tombstones + ". A running stream picks them up; otherwise: " + nextCommand
                            : "Nothing was changed. Add --yes to append " + tombstones + " to history.");
        }
    }

    @Override
    public Json json() {
        return new Json(
                !written,
                matched.events(),
                matched.users(),
                matched.items(),
                matched.actions(),
                matched.events() == 0 ? null : isoTime(matched.times().getMin()),
                matched.events() == 0 ? null : isoTime(matched.times().getMax()),
                matched.tombstones(),
                matched.deletedLater(),
                matched.alreadyRetracted(),
                matched.usersUnmatched().size(),
                matched.itemsUnmatched().size());
    }
}
