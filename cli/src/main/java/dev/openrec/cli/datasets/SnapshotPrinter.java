package dev.openrec.cli.datasets;

import static dev.openrec.cli.output.HumanReadableFormats.count;
import static dev.openrec.cli.output.HumanReadableFormats.isoTime;

import dev.openrec.cli.output.CommandResultPrinter;
import dev.openrec.cli.output.ConsoleTextBuilder;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.message.EpochTime;
import dev.openrec.core.snapshot.SnapshotForDisplay;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.stream.LongStream;

/** One snapshot, as a table of features below a sparkline of daily events. {@code json} is the snapshot as stored. */
record SnapshotPrinter(EntityRef entity, SnapshotForDisplay snapshot, byte[] json) implements CommandResultPrinter {
    private static final String BARS = "▁▂▃▄▅▆▇█";
    private static final char NO_EVENTS = '·';

    @Override
    public void describe(ConsoleTextBuilder text) {
        text.line(entity.kind() + " " + entity.id() + ", as of " + isoTime(snapshot.asOfTime())
                + (snapshot.exactUntil() == null
                        ? ""
                        : "; its tiles are exact until " + isoTime(snapshot.exactUntil())));
        long[] recentDays = snapshot.dailyCountsUpTo(snapshot.asOfTime());
        text.paragraph(sparkline("Last 30 days", recentDays));
        long newestEvent = snapshot.sourceWatermark();
        if (LongStream.of(recentDays).sum() == 0 && newestEvent > 0) {
            text.line(sparkline("To " + EpochTime.dayOf(newestEvent), snapshot.dailyCountsUpTo(newestEvent)));
        }
        text.line("");
        List<List<String>> rows = new ArrayList<>();
        snapshot.features().forEach((name, value) -> rows.add(List.of(name, rounded(name, value))));
        snapshot.stringFeatures().forEach((name, value) -> rows.add(List.of(name, value)));
        text.table("%-" + ConsoleTextBuilder.widthOf(0, rows) + "s  %s", rows);
    }

    private static String sparkline(String label, long[] dailyCounts) {
        LongSummaryStatistics days = LongStream.of(dailyCounts).summaryStatistics();
        StringBuilder bars = new StringBuilder();
        for (long events : dailyCounts) {
            bars.append(events <= 0 ? NO_EVENTS : BARS.charAt((int) ((events * BARS.length() - 1) / days.getMax())));
        }
        return "%-15s%s  %s".formatted(label, bars, count(days.getSum(), "event"));
    }

    /** Rounds a value for reading; {@code --json} has every digit. A time is also spelled out. */
    private static String rounded(String name, double value) {
        if (name.endsWith("_time") && value > 0 && value < EpochTime.SECONDS_LIMIT) {
            return (long) value + " (" + isoTime((long) value) + ")";
        }
        BigDecimal exact = BigDecimal.valueOf(value);
        BigDecimal rounded =
                Math.abs(value) < 1 ? exact.round(new MathContext(4)) : exact.setScale(4, RoundingMode.HALF_UP);
        return rounded.stripTrailingZeros().toPlainString();
    }
}
