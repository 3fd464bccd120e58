package dev.openrec.cli.catalog;

import static dev.openrec.cli.output.HumanReadableFormats.count;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.openrec.catalog.drift.CatalogDriftCheck;
import dev.openrec.catalog.drift.CatalogDriftCheckResult;
import dev.openrec.cli.output.CommandResultPrinter;
import dev.openrec.cli.output.ConsoleTextBuilder;
import dev.openrec.core.catalog.DriftFinding;
import dev.openrec.core.feature.CatalogStamp;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What {@code catalog --check} has found. */
record DriftCheckPrinter(CatalogDriftCheck.Report report) implements CommandResultPrinter {
    record Json(
            CatalogDriftCheckResult.Outcome outcome,
            @Nullable CatalogStamp catalog,
            List<CheckJson> checks,
            List<FindingJson> findings) {}

    record CheckJson(String check, CatalogDriftCheckResult.Outcome outcome, String summary, List<String> notes) {}

    record FindingJson(String check, @JsonUnwrapped DriftFinding finding) {}

    @Override
    public void describe(ConsoleTextBuilder text) {
        for (CatalogDriftCheckResult check : report.results()) {
            text.line("%-8s %-8s %s".formatted(check.outcome(), check.name(), check.summary()));
            describeDetails(text, check);
        }
        String findings = count(json().findings.size(), "finding");
        text.line(
                switch (report.outcome()) {
                    case SKIPPED, CLEAN -> "No drift.";
                    case DRIFT -> "Drift: " + findings + ".";
                    case FAILED -> "Could not check everything; " + findings + " in the rest.";
                });
    }

    @Override
    public Json json() {
        List<CheckJson> checks = new ArrayList<>();
        List<FindingJson> findings = new ArrayList<>();
        for (CatalogDriftCheckResult check : report.results()) {
            checks.add(new CheckJson(check.name(), check.outcome(), check.summary(), check.notes()));
            check.findings().forEach(finding -> findings.add(new FindingJson(check.name(), finding)));
        }
        return new Json(report.outcome(), report.stamp(), checks, findings);
    }

    /** Lists a check's findings and notes. If consecutive findings have the same remedy, it is printed only once. */
    static void describeDetails(ConsoleTextBuilder text, CatalogDriftCheckResult check) {
        List<DriftFinding> findings = check.findings();
        for (int i = 0; i < findings.size(); i++) {
            DriftFinding finding = findings.get(i);
            text.line("  [" + finding.kind() + "] " + finding.subject() + ": " + finding.detail());
            if (i + 1 == findings.size() || !findings.get(i + 1).remedy().equals(finding.remedy())) {
                text.line("      " + finding.remedy());
            }
        }
        check.notes().forEach(note -> text.line("  Note: " + note));
    }
}
