package dev.openrec.cli.datasets;

import static dev.openrec.cli.output.HumanReadableFormats.count;
import static dev.openrec.cli.output.HumanReadableFormats.number;

import dev.openrec.cli.output.CommandResultPrinter;
import dev.openrec.cli.output.ConsoleTextBuilder;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.datasets.iceberg.IcebergExport;
import dev.openrec.datasets.iceberg.IcebergExportTableSchema;
import dev.openrec.history.log.HistoryInputProvenance;
import dev.openrec.history.log.ImportedFile;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The Iceberg tables that {@code export} has replaced, or would replace, and the files that their rows came from. */
record IcebergExportPrinter(
        boolean dryRun,
        String generation,
        String format,
        String to,
        List<Table> tables,
        Map<String, String> properties,
        List<ImportedFile> inputs,
        List<ImportedFile> partialInputs)
        implements CommandResultPrinter {
    private static final int INPUTS_SHOWN = 5;

    record Table(EntityKind entity, String table, long rows, List<String> columns) {}

    static IcebergExportPrinter ofDryRun(IcebergExport export) {
        return of(export, true);
    }

    static IcebergExportPrinter ofExported(IcebergExport export) {
        return of(export, false);
    }

    private static IcebergExportPrinter of(IcebergExport export, boolean dryRun) {
        List<Table> tables = new ArrayList<>();
        for (IcebergExportTableSchema table : export.tables()) {
            List<String> columns = table.columns().stream()
                    .map(column -> column.name() + " " + column.type())
                    .toList();
            tables.add(new Table(table.kind(), export.destination().fullName(table.name()), table.rows(), columns));
        }
        HistoryInputProvenance inputs = export.manifest().inputs();
        return new IcebergExportPrinter(
                dryRun,
                export.manifest().id(),
                "iceberg",
                export.destination().toString(),
                tables,
                export.provenance().properties(),
                inputs.files(),
                inputs.partial());
    }

    @Override
    public void describe(ConsoleTextBuilder text) {
        text.line((dryRun ? "Would replace" : "Replaced") + " " + tables.size() + " tables in " + to);
        for (Table table : tables) {
            String size = count(table.rows, "row") + ", " + count(table.columns.size(), "column");
            text.row(table.entity.toString(), table.table + ": " + size);
        }
        inputs.stream().limit(INPUTS_SHOWN).forEach(file -> text.row("Imported", file.sha256() + "  " + file.name()));
        if (inputs.size() > INPUTS_SHOWN) {
            text.row("Imported", number(inputs.size() - INPUTS_SHOWN) + " more; --json has them all");
        }
        partialInputs.stream()
                .limit(INPUTS_SHOWN)
                .forEach(file ->
                        text.note("History has only part of " + file.name() + ", so the input manifest leaves it out."
                                + " If its import was killed, run that again, then rebuild."));
        text.line(tables.size() == 2 ? "Properties of both:" : "Properties of all:");
        properties.forEach((key, value) -> text.line("  " + key + "=" + value));
    }
}
