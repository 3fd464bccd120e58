package dev.openrec.cli.output;

import dev.openrec.stores.export.Export;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What an export to a file wrote, or would write. */
public record ExportSummary(Export export, String destination, boolean dryRun) implements Printable {
    @Override
    public List<String> lines() {
        return List.of((dryRun ? "Would write " : "Wrote ") + Words.count(export.snapshotCount(), "snapshot")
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
