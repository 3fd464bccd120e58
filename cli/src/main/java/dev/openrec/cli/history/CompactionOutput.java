package dev.openrec.cli.history;

import dev.openrec.cli.output.CommandOutput;
import dev.openrec.cli.output.TextFormats;
import dev.openrec.history.log.HistoryCompaction;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What a compaction did, or would do. */
public record CompactionOutput(HistoryCompaction.Plan plan, boolean dryRun) implements CommandOutput {
    @Override
    public List<String> lines() {
        List<String> lines = new ArrayList<>();
        lines.add(
                plan.merges().isEmpty()
                        ? "Nothing to merge: no finished day has several small files."
                        : (dryRun ? "Would merge " : "Merged ") + TextFormats.count(merged(), "small file") + " into "
                                + TextFormats.number(plan.merges().size()) + ".");
        if (deleted() > 0) {
            lines.add(TextFormats.row(
                    dryRun ? "To delete" : "Deleted",
                    TextFormats.count(deleted(), "file") + ", merged a day or more ago"));
        }
        if (merged() + plan.waiting() > 0) {
            lines.add(TextFormats.row(
                    "Kept",
                    TextFormats.count(merged() + plan.waiting(), "old file")
                            + ", for readers; a run a day after the merge deletes them"));
        }
        return lines;
    }

    @Override
    public Map<String, Object> json() {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("dryRun", dryRun);
        json.put("merged", merged());
        json.put("into", plan.merges().size());
        json.put("deleted", deleted());
        json.put("kept", merged() + plan.waiting());
        return json;
    }

    private long merged() {
        return plan.merges().stream().mapToLong(merge -> merge.files().size()).sum();
    }

    private long deleted() {
        return plan.cleanups().stream()
                .mapToLong(HistoryCompaction.SourceCleanup::files)
                .sum();
    }
}
