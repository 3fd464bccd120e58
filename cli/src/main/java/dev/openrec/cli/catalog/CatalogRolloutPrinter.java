package dev.openrec.cli.catalog;

import dev.openrec.catalog.CatalogActivator;
import dev.openrec.catalog.FeatureListingRow;
import dev.openrec.cli.output.CommandResultPrinter;
import dev.openrec.cli.output.ConsoleTextBuilder;
import dev.openrec.cli.output.FollowUpCommandFormatter;
import dev.openrec.core.catalog.DriftFinding;
import dev.openrec.core.feature.CatalogStamp;
import java.util.ArrayList;
import java.util.List;

/** What {@code catalog --use} has changed, and the steps by which the user rolls the new catalog out. */
record CatalogRolloutPrinter(
        CatalogActivator adoption, CatalogActivator.Plan plan, boolean dryRun, FollowUpCommandFormatter suggester)
        implements CommandResultPrinter {
    record Json(
            boolean dryRun,
            boolean recorded,
            CatalogStamp catalog,
            CatalogStamp before,
            List<DriftFinding> findings,
            List<String> notes,
            List<FeatureListingRow> changed,
            List<String> removed,
            List<String> rollout) {}

    @Override
    public void describe(ConsoleTextBuilder text) {
        CatalogStamp stamp = plan.after();
        if (plan.isRefused()) {
            text.line("Refused " + stamp + "; " + plan.before() + " stays in use.");
            DriftCheckPrinter.describeDetails(text, plan.check());
            return;
        }
        if (stamp.equals(plan.before())) {
            text.line("Already using " + stamp + ".");
        } else {
            text.line((dryRun ? "Would use " : "Now using ") + stamp + " in place of " + plan.before() + ".");
        }
        plan.changed().forEach(feature -> text.row("Computes", feature.id() + " = " + feature.formula()));
        plan.removed().forEach(feature -> text.row("Drops", feature));
        plan.check().notes().forEach(text::note);
        if (!adoption.given().isCustomFeatureFile()
                && plan.before().customFeaturesOrNull() != null
                && stamp.customFeaturesOrNull() == null) {
            text.note(
                    "The stored copy of the custom features is gone or has been changed, so they are dropped. To keep them, give their file to catalog --use.");
        }

        if (plan.readsAllHistory() && plan.hasHistory()) {
            text.note(
                    "These features change what is stored for each event, so the stream and the batch jobs read all of history once more.");
        }
        if (!plan.hasHistory()) {
            text.note(adoption.data().root() + " has no history yet. Is it the folder that your jobs use?");
        }
        text.line(adoption.given().isCustomFeatureFile() ? "Next:" : "Roll it out in this order:");
        List<String> steps = steps();
        for (int i = 0; i < steps.size(); i++) {
            text.line("  " + (i + 1) + ". " + steps.get(i));
        }
    }

    @Override
    public Json json() {
        return new Json(
                dryRun,
                !dryRun && !plan.isRefused(),
                plan.after(),
                plan.before(),
                plan.check().findings(),
                plan.check().notes(),
                plan.isRefused() ? List.of() : plan.changed(),
                plan.isRefused() ? List.of() : plan.removed(),
                plan.isRefused() ? List.of() : steps());
    }

    private List<String> steps() {
        List<String> steps = new ArrayList<>();
        String file = adoption.given().bytes() == null ? "OpenRec's file of this catalog" : "the same catalog file";

        String when = plan.streamIsRunning() && !dryRun ? ", now" : "";
        if (!adoption.given().isCustomFeatureFile()) {
            steps.add("Give rank-engine " + file + when + ". It ignores snapshots whose stamp it does not know."
                    + (plan.rebuildsStreamState()
                            ? " If its model has no feature fingerprints, wait with this until the stream has switched."
                            : ""));
        }
        if (dryRun) {
            steps.add("Run this command without --dry-run.");
        }
        String stream = plan.streamIsRunning()
                ? "The running stream switches by itself"
                : "The next stream that starts switches";
        if (plan.rebuildsStreamState()) {
            steps.add(stream + " once it has made its state again in the background, and then publishes every entity."
                    + " Until then it serves the old definitions. See which it serves: " + suggester.command("status"));
            steps.add("Only on a Flink cluster, which cannot replace its state: run " + suggester.command("rebuild")
                    + " and then submit the job again, without a savepoint.");

        } else {
            steps.add(stream + " and publishes every entity.");
        }
        steps.add("Write the snapshots that no stream has published: " + suggester.command("backfill --redis URL"));
        steps.add("Bring show and export up to date: " + suggester.command("rebuild"));
        // The check looks at the data folder only if it is named, so even the default folder is spelled out.
        FollowUpCommandFormatter withData = new FollowUpCommandFormatter(
                suggester.launcher(), adoption.data().root());
        steps.add("Check: " + withData.command("catalog --check --redis URL"));
        steps.add("Only then serve a model that reads a new feature.");
        return steps;
    }
}
