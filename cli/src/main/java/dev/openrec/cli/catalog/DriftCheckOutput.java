package dev.openrec.cli.catalog;

import dev.openrec.catalog.drift.CatalogDriftCheck;
import dev.openrec.catalog.drift.DriftCheckResult;
import dev.openrec.cli.output.CommandOutput;
import dev.openrec.cli.output.TextFormats;
import dev.openrec.core.catalog.DriftFinding;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** What {@code catalog --check} found. */
public record DriftCheckOutput(CatalogDriftCheck.Report report) implements CommandOutput {
    @Override
    public List<String> lines() {
        List<String> lines = new ArrayList<>();
        for (DriftCheckResult section : report.sections()) {
            lines.add(String.format(Locale.ROOT, "%-8s %-8s %s", section.outcome(), section.name(), section.summary()));
            lines.addAll(detailsOf(section));
        }
        String found = TextFormats.count(findings().size(), "finding");
        lines.add(
                switch (report.outcome()) {
                    case SKIPPED, CLEAN -> "No drift.";
                    case DRIFT -> "Drift: " + found + ".";
                    case FAILED -> "Could not check everything; " + found + " in the rest.";
                });
        return lines;
    }

    @Override
    public Map<String, Object> json() {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("outcome", report.outcome().toString());
        json.put("catalog", report.stamp());
        json.put(
                "checks",
                report.sections().stream()
                        .map(section -> new Checked(
                                section.name(), section.outcome().toString(), section.summary(), section.notes()))
                        .toList());
        json.put("findings", findings());
        return json;
    }

    record Checked(String check, String outcome, String summary, List<String> notes) {}

    record Found(String check, String kind, String subject, String detail, String remedy) {}

    /** Findings in a row that have one remedy are followed by it once. */
    static List<String> detailsOf(DriftCheckResult section) {
        List<String> lines = new ArrayList<>();
        List<DriftFinding> findings = section.findings();
        for (int i = 0; i < findings.size(); i++) {
            DriftFinding finding = findings.get(i);
            lines.add("  [" + finding.kind() + "] " + finding.subject() + ": " + finding.detail());
            if (i + 1 == findings.size() || !findings.get(i + 1).remedy().equals(finding.remedy())) {
                lines.add("      " + finding.remedy());
            }
        }
        section.notes().forEach(note -> lines.add("  Note: " + note));
        return lines;
    }

    private List<Found> findings() {
        return report.sections().stream()
                .flatMap(section -> section.findings().stream()
                        .map(found -> new Found(
                                section.name(), found.kind(), found.subject(), found.detail(), found.remedy())))
                .toList();
    }
}
