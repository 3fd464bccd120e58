package dev.openrec.cli.catalog;

import dev.openrec.catalog.hive.HiveHistoryTables;
import dev.openrec.cli.output.CommandOutput;
import dev.openrec.cli.output.TextFormats;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What {@code catalog --create-tables} did. */
public record HiveTablesOutput(HiveHistoryTables.CreationPlan installation, boolean dryRun, String nextCommand)
        implements CommandOutput {
    @Override
    public List<String> lines() {
        List<String> lines = new ArrayList<>();
        installation.existing().forEach(name -> lines.add(TextFormats.row("Exists", name)));
        installation
                .statements()
                .keySet()
                .forEach(name -> lines.add(TextFormats.row(dryRun ? "To create" : "Created", name)));
        lines.add(dryRun ? "Dry run: nothing was changed. --json has the statements." : "Next: " + nextCommand);
        return lines;
    }

    @Override
    public Map<String, Object> json() {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("dryRun", dryRun);
        json.put("created", installation.statements().keySet());
        json.put("existing", installation.existing());
        json.put("statements", installation.statements().values());
        return json;
    }
}
