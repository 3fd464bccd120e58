package dev.openrec.cli.datasets;

import dev.openrec.cli.output.TextFormats;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.message.EpochTime;
import dev.openrec.core.snapshot.SnapshotView;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.LongStream;

/** A snapshot for people. */
public record SnapshotOutput(Entity entity, SnapshotView snapshot) {
    private static final String BARS = "▁▂▃▄▅▆▇█";
    private static final char NO_EVENTS = '·';

    public List<String> lines() {
        List<String> lines = new ArrayList<>();
        lines.add(entity.kind() + " " + entity.id() + ", as of " + TextFormats.time(snapshot.asOfTime())
                + (snapshot.exactUntil() == null
                        ? ""
                        : "; its tiles are exact until " + TextFormats.time(snapshot.exactUntil())));
        lines.add("");
        lines.add(sparkline("Last 30 days", snapshot.asOfTime()));
        if (LongStream.of(snapshot.dailyCountsUpTo(snapshot.asOfTime())).sum() == 0 && snapshot.sourceWatermark() > 0) {
            lines.add(sparkline("To " + EpochTime.dayOf(snapshot.sourceWatermark()), snapshot.sourceWatermark()));
        }
        lines.add("");
        Map<String, String> values = new LinkedHashMap<>();
        snapshot.features().forEach((name, value) -> values.put(name, readable(name, value)));
        snapshot.stringFeatures().forEach(values::put);
        int width = values.keySet().stream().mapToInt(String::length).max().orElse(0) + 2;
        values.forEach((name, value) -> lines.add((name + " ".repeat(width - name.length()) + value).stripTrailing()));
        return lines;
    }

    private String sparkline(String label, long end) {
        long[] days = snapshot.dailyCountsUpTo(end);
        long most = LongStream.of(days).max().orElse(0);
        StringBuilder line = new StringBuilder();
        for (long count : days) {
            line.append(count <= 0 ? NO_EVENTS : BARS.charAt((int) ((count * BARS.length() - 1) / most)));
        }
        return String.format(
                Locale.ROOT,
                "%-15s%s  %s",
                label,
                line,
                TextFormats.count(LongStream.of(days).sum(), "event"));
    }

    /** Rounded for the eye; {@code --json} has every digit. */
    private static String readable(String name, double value) {
        if (name.endsWith("_time") && value > 0 && value < EpochTime.SECONDS_LIMIT) {
            return (long) value + " (" + TextFormats.time((long) value) + ")";
        }
        BigDecimal exact = BigDecimal.valueOf(value);
        BigDecimal rounded =
                Math.abs(value) < 1 ? exact.round(new MathContext(4)) : exact.setScale(4, RoundingMode.HALF_UP);
        return rounded.stripTrailingZeros().toPlainString();
    }
}
