package dev.openrec.cli.catalog;

import dev.openrec.catalog.hive.HivePartitions;
import dev.openrec.cli.output.CommandOutput;
import dev.openrec.cli.output.TextFormats;
import dev.openrec.core.message.Strings;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What {@code catalog --register-partitions} did. */
public record HivePartitionsOutput(List<HivePartitions.Plan> plans, boolean dryRun) implements CommandOutput {
    record OfTable(String table, List<String> added, int existing, List<String> strayFolders) {}

    @Override
    public List<String> lines() {
        List<String> lines = new ArrayList<>();
        lines.add((dryRun ? "Would add " : "Added ") + TextFormats.count(added(), "partition") + ".");
        for (HivePartitions.Plan plan : plans) {
            lines.add("  " + plan.table() + ": "
                    + TextFormats.number(plan.missing().size()) + " new"
                    + (plan.missing().isEmpty() ? "" : " (" + TextFormats.runs(plan.missing()) + ")") + ", "
                    + TextFormats.number(plan.known())
                    + " already there");
            plan.strays()
                    .forEach(stray ->
                            lines.add("    Left out " + Strings.quote(stray) + ", which is not dt=YYYY-MM-DD."));
        }
        if (added() + existing() == 0) {
            lines.add("History has no folder for any such day.");
        }
        return lines;
    }

    @Override
    public Map<String, Object> json() {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("dryRun", dryRun);
        json.put("added", added());
        json.put("existing", existing());
        json.put(
                "tables",
                plans.stream()
                        .map(plan -> new OfTable(
                                plan.table().toString(),
                                plan.missing().stream().map(LocalDate::toString).toList(),
                                plan.known(),
                                plan.strays()))
                        .toList());
        return json;
    }

    private long added() {
        return plans.stream().mapToLong(plan -> plan.missing().size()).sum();
    }

    private long existing() {
        return plans.stream().mapToLong(HivePartitions.Plan::known).sum();
    }
}
