package dev.openrec.cli.datasets;

import static dev.openrec.cli.output.TextFormats.count;
import static dev.openrec.cli.output.TextFormats.number;

import dev.openrec.cli.output.CommandOutput;
import dev.openrec.cli.output.TextOutput;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.datasets.iceberg.IcebergExport;
import dev.openrec.history.log.ImportProvenance;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The Iceberg tables that {@code export} has replaced, or would replace, and the files that their rows came from. */
record IcebergExportOutput(IcebergExport export, boolean dryRun) implements CommandOutput {
    private static final int INPUTS_SHOWN = 5;

    record Json(
            boolean dryRun,
            String generation,
            String format,
            String to,
            List<TableJson> tables,
            Map<String, String> properties,
            List<?> inputs,
            List<?> partialInputs) {}

    record TableJson(EntityKind entity, String table, long rows, List<String> columns) {}

    @Override
    public void describe(TextOutput text) {
        text.line((dryRun ? "Would replace" : "Replaced") + " 2 tables in " + export.destination());
        for (TableJson table : tables()) {
            String size = count(table.rows, "row") + ", " + count(table.columns.size(), "column");
            text.row(table.entity.toString(), table.table + ": " + size);
        }
        ImportProvenance inputs = export.manifest().inputs();
        inputs.files().stream()
                .limit(INPUTS_SHOWN)
                .forEach(file -> text.row("Imported", file.sha256() + "  " + file.name()));
        if (inputs.files().size() > INPUTS_SHOWN) {
            text.row("Imported", number(inputs.files().size() - INPUTS_SHOWN) + " more; --json has them all");
        }
        inputs.partial().stream()
                .limit(INPUTS_SHOWN)
                .forEach(file ->
                        text.note("History has only part of " + file.name() + ", so the input manifest leaves it out."
                                + " If its import was killed, run that again, then rebuild."));
        text.line("Properties of both:");
        export.provenance().properties().forEach((key, value) -> text.line("  " + key + "=" + value));
    }

    @Override
    public Json json() {
        ImportProvenance inputs = export.manifest().inputs();
        return new Json(
                dryRun,
                export.manifest().id(),
                "iceberg",
                export.destination().toString(),
                tables(),
                export.provenance().properties(),
                inputs.files(),
                inputs.partial());
    }

    private List<TableJson> tables() {
        List<TableJson> tables = new ArrayList<>();
        for (var table : export.tables()) {
            List<String> columns = table.columns().stream()
                    .map(column -> column.name() + " " + column.type())
                    .toList();
            tables.add(new TableJson(table.kind(), export.destination().fullName(table.name()), table.rows(), columns));
        }
        return tables;
    }
}
