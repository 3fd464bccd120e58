package dev.openrec.cli.datasets;

import static dev.openrec.cli.output.HumanReadableFormats.count;
import static dev.openrec.cli.output.HumanReadableFormats.isoTime;

import dev.openrec.cli.output.CommandResultPrinter;
import dev.openrec.cli.output.ConsoleTextBuilder;
import dev.openrec.cli.output.FeatureValueText;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.message.EpochTime;
import dev.openrec.core.snapshot.SnapshotForDisplay;
import dev.openrec.datasets.FeatureNameMatcher;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** One snapshot, as a table of features below a sparkline of daily events.
 *
 * @param stored the snapshot's JSON
 * @param patterns select the features; empty for all
 */
record SnapshotPrinter(EntityRef entity, SnapshotForDisplay snapshot, byte[] stored, List<String> patterns, Zeros zeros)
        implements CommandResultPrinter {
    private static final String BARS = "▁▂▃▄▅▆▇█";
    private static final char NO_EVENTS = '·';

    /** What happens to the features that are 0. One that a pattern names in full is always listed. */
    enum Zeros {
        FOLDED,
        LISTED
    }

    @Override
    public void describe(ConsoleTextBuilder text) {
        text.line(entity.kind() + " " + entity.id() + ", as of " + isoTime(snapshot.asOfTime())
                + (snapshot.exactUntil() == null
                        ? ""
                        : "; its tiles are exact until " + isoTime(snapshot.exactUntil())));
        if (entity.kind().isBuiltIn()) {
            describeActivity(text);
        }
        text.line("");
        List<List<String>> rows = new ArrayList<>();
        Map<String, @Nullable Object> selected = snapshot.allFeatures();
        selected.keySet().removeIf(name -> !isSelected(name));
        selected.forEach((name, value) -> {
            boolean isCurrent = !snapshot.notCurrent().contains(name);
            boolean isZero = isCurrent && value instanceof Number number && number.doubleValue() == 0;
            if (!isZero || zeros == Zeros.LISTED || patterns.stream().anyMatch(name::equalsIgnoreCase)) {
                rows.add(List.of(name, FeatureValueText.of(name, value) + (isCurrent ? "" : "  (not current)")));
            }
        });
        if (!rows.isEmpty()) {
            text.table("%-" + ConsoleTextBuilder.widthOf(0, rows) + "s  %s", rows);
        }
        if (rows.size() < selected.size()) {
            text.line("Not listed: " + count(selected.size() - rows.size(), "feature")
                    + " with the value 0. Add --all to see them.");
        }
        if (snapshot.notCurrent().stream().anyMatch(selected::containsKey)) {
            text.line(
                    "Some values are not current, because nothing has renewed the snapshot in time. Start the stream, or run backfill.");
        }
    }

    /** Returns the snapshot without the features that no pattern matches. */
    @Override
    public byte[] json() {
        if (patterns.isEmpty()) {
            return stored;
        }
        return SnapshotForDisplay.withOnlyFeatures(stored, this::isSelected);
    }

    private boolean isSelected(String name) {
        return patterns.isEmpty() || patterns.stream().anyMatch(pattern -> FeatureNameMatcher.matches(pattern, name));
    }

    private void describeActivity(ConsoleTextBuilder text) {
        long[] recentDays = snapshot.dailyCountsUpTo(snapshot.asOfTime());
        text.paragraph(sparkline("Last 30 days", recentDays));
        long newestEvent = snapshot.sourceWatermark();
        if (LongStream.of(recentDays).sum() == 0 && newestEvent > 0) {
            text.line(sparkline("To " + EpochTime.dayOf(newestEvent), snapshot.dailyCountsUpTo(newestEvent)));
        }
    }

    private static String sparkline(String label, long[] dailyCounts) {
        LongSummaryStatistics days = LongStream.of(dailyCounts).summaryStatistics();
        StringBuilder bars = new StringBuilder();
        for (long events : dailyCounts) {
            bars.append(events <= 0 ? NO_EVENTS : BARS.charAt((int) ((events * BARS.length() - 1) / days.getMax())));
        }
        return "%-15s%s  %s".formatted(label, bars, count(days.getSum(), "event"));
    }
}
