package dev.openrec.cli.catalog;

import dev.openrec.catalog.FeatureListingRow;
import dev.openrec.cli.output.CommandOutput;
import dev.openrec.core.feature.CatalogStamp;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** A catalog's features. */
public record FeatureListOutput(CatalogStamp stamp, List<FeatureListingRow> features) implements CommandOutput {
    @Override
    public List<String> lines() {
        List<FeatureListingRow> rows =
                new ArrayList<>(List.of(new FeatureListingRow("ENTITY", "NAME", "TYPE", "WINDOW", "FORMULA", false)));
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
