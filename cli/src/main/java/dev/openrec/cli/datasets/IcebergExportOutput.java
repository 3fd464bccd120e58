package dev.openrec.cli.datasets;

import dev.openrec.cli.output.CommandOutput;
import dev.openrec.cli.output.TextFormats;
import dev.openrec.datasets.iceberg.IcebergExport;
import dev.openrec.history.log.ImportProvenance;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Which Iceberg tables were replaced, or would be, and where their rows came from. */
public record IcebergExportOutput(IcebergExport export, boolean dryRun) implements CommandOutput {
    private static final int INPUTS_SHOWN = 5;

    record OfTable(String entity, String table, long rows, List<String> columns) {}

    @Override
    public List<String> lines() {
        List<String> lines = new ArrayList<>();
        lines.add((dryRun ? "Would replace" : "Replaced") + " 2 tables in " + export.destination());
        tables().forEach(table -> lines.add(TextFormats.row(
                table.entity(),
                table.table() + ": " + TextFormats.count(table.rows(), "row") + ", "
                        + TextFormats.count(table.columns().size(), "column"))));
        ImportProvenance inputs = export.manifest().inputs();
        inputs.files().stream()
                .limit(INPUTS_SHOWN)
                .forEach(file -> lines.add(TextFormats.row("Imported", file.sha256() + "  " + file.name())));
        if (inputs.files().size() > INPUTS_SHOWN) {
            lines.add(TextFormats.row(
                    "Imported",
                    TextFormats.number(inputs.files().size() - INPUTS_SHOWN) + " more; --json has them all"));
        }
        inputs.partial().stream()
                .limit(INPUTS_SHOWN)
                .forEach(
                        file -> lines.add(
                                TextFormats.row(
                                        "Note",
                                        "History has only part of " + file.name()
                                                + ", so the input manifest leaves it out. If its import was killed, run that again, then rebuild.")));
        lines.add("Properties of both:");
        export.provenance().properties().forEach((key, value) -> lines.add("  " + key + "=" + value));
        return lines;
    }

    @Override
    public Map<String, Object> json() {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("dryRun", dryRun);
        json.put("generation", export.manifest().id());
        json.put("format", "iceberg");
        json.put("to", export.destination().toString());
        json.put("tables", tables());
        json.put("properties", export.provenance().properties());
        json.put("inputs", export.manifest().inputs().files());
        json.put("partialInputs", export.manifest().inputs().partial());
        return json;
    }

    private List<OfTable> tables() {
        return export.tables().stream()
                .map(table -> new OfTable(
                        table.kind().toString(),
                        export.destination().fullName(table.name()),
                        table.rows(),
                        table.columns().stream()
                                .map(column -> column.name() + " " + column.type())
                                .toList()))
                .toList();
    }
}
