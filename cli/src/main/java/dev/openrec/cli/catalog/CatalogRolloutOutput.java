package dev.openrec.cli.catalog;

import dev.openrec.catalog.CatalogActivation;
import dev.openrec.catalog.drift.LoadedCatalog;
import dev.openrec.cli.output.CommandOutput;
import dev.openrec.cli.output.TextFormats;
import dev.openrec.core.feature.CatalogStamp;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What {@code catalog --use} did, and what must follow. {@code dataFlag} makes a command reach the same folder. */
public record CatalogRolloutOutput(
        CatalogActivation adoption, CatalogActivation.Plan plan, boolean dryRun, String command, String dataFlag)
        implements CommandOutput {
    @Override
    public List<String> lines() {
        CatalogStamp stamp = adoption.given().file().stamp();
        List<String> lines = new ArrayList<>();
        if (plan.isRefused()) {
            lines.add("Refused " + stamp + "; " + plan.before() + " stays in use.");
            lines.addAll(DriftCheckOutput.detailsOf(plan.check()));
            return lines;
        }
        lines.add(
                stamp.equals(plan.before())
                        ? "Already using " + stamp + "."
                        : (dryRun ? "Would use " : "Now using ") + stamp + " in place of " + plan.before() + ".");
        plan.changed()
                .forEach(feature -> lines.add(TextFormats.row("Computes", feature.id() + " = " + feature.formula())));
        plan.removed().forEach(feature -> lines.add(TextFormats.row("Drops", feature)));
        plan.check().notes().forEach(note -> lines.add(TextFormats.row("Note", note)));
        if (!plan.hasHistory()) {
            lines.add(TextFormats.row(
                    "Note", adoption.data().root() + " has no history yet. Is it the folder that your jobs use?"));
        }
        lines.add("Roll it out in this order:");
        List<String> steps = steps();
        for (int i = 0; i < steps.size(); i++) {
            lines.add("  " + (i + 1) + ". " + steps.get(i));
        }
        return lines;
    }

    @Override
    public Map<String, Object> json() {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("dryRun", dryRun);
        json.put("recorded", !dryRun && !plan.isRefused());
        json.put("catalog", adoption.given().file().stamp());
        json.put("before", plan.before());
        json.put("findings", plan.check().findings());
        json.put("notes", plan.check().notes());
        json.put("changed", plan.isRefused() ? List.of() : plan.changed());
        json.put("removed", plan.isRefused() ? List.of() : plan.removed());
        json.put("rollout", plan.isRefused() ? List.of() : steps());
        return json;
    }

    private List<String> steps() {
        LoadedCatalog given = adoption.given();
        boolean alreadySwitching = plan.streamIsRunning() && !dryRun;
        List<String> steps = new ArrayList<>();
        steps.add("Give rank-engine " + (given.bytes() == null ? "OpenRec's file of this catalog" : "this very file")
                + (alreadySwitching ? ", now" : "") + ". It ignores snapshots whose stamp it does not know.");
        if (dryRun) {
            steps.add("Run this command without --dry-run.");
        }
        steps.add(
                (plan.streamIsRunning() ? "The running stream switches by itself" : "A stream, once it runs, switches")
                        + (plan.rebuildsStreamState() ? ", makes its state again from history and Kafka," : "")
                        + " and publishes every entity."
                        + (plan.rebuildsStreamState()
                                ? " On a Flink cluster it fails instead: submit it again, without a savepoint."
                                : ""));
        steps.add("Fill in what no stream has: " + command + " backfill --redis URL" + dataFlag);
        steps.add("Bring show and export up to date: " + command + " rebuild" + dataFlag);
        steps.add("Check: " + command + " catalog --check --redis URL --data "
                + TextFormats.forShell(adoption.data().root().toString()));
        steps.add("Only then serve a model that reads a new feature.");
        return steps;
    }
}
