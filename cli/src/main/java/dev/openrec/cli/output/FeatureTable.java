package dev.openrec.cli.output;

import dev.openrec.catalog.FeatureRow;
import dev.openrec.core.feature.Stamp;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** A catalog's features. */
public record FeatureTable(Stamp stamp, List<FeatureRow> features) implements Printable {
    @Override
    public List<String> lines() {
        List<FeatureRow> rows =
                new ArrayList<>(List.of(new FeatureRow("ENTITY", "NAME", "TYPE", "WINDOW", "FORMULA", false)));
        rows.addAll(features);
        int nameWidth = rows.stream().mapToInt(row -> row.name().length()).max().orElseThrow();
        return rows.stream()
                .map(row -> String.format(
                        Locale.ROOT,
                        "%-8s %s%s  %-8s %-9s %s",
                        row.entity(),
                        row.name(),
                        " ".repeat(nameWidth - row.name().length()),
                        row.type(),
                        row.window(),
                        row.formula()))
                .toList();
    }

    @Override
    public Map<String, Object> json() {
        return new TreeMap<>(Map.of("catalog", stamp, "features", features));
    }
}
