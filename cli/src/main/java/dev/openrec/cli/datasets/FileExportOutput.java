package dev.openrec.cli.datasets;

import dev.openrec.cli.output.CommandOutput;
import dev.openrec.cli.output.TextFormats;
import dev.openrec.datasets.export.SnapshotExport;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What an export to a file wrote, or would write. */
public record FileExportOutput(SnapshotExport export, String destination, boolean dryRun) implements CommandOutput {
    @Override
    public List<String> lines() {
        return List.of((dryRun ? "Would write " : "Wrote ") + TextFormats.count(export.snapshotCount(), "snapshot")
                + " of generation " + export.generation().id() + " to " + destination);
    }

    @Override
    public Map<String, Object> json() {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("dryRun", dryRun);
        json.put("generation", export.generation().id());
        json.put("format", export.format().toString());
        json.put("to", destination);
        json.put("snapshots", export.snapshotCount());
        return json;
    }
}
