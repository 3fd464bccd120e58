package dev.openrec.cli.ingest;

import dev.openrec.cli.output.CommandOutput;
import dev.openrec.cli.output.TextFormats;
import dev.openrec.ingest.rejected.RejectedRecordQuery;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The records that were set aside, by reason. */
public record RejectedListOutput(List<RejectedRecordQuery.Group> groups) implements CommandOutput {
    /** What to say beside the records themselves. */
    public static List<String> notesOn(RejectedRecordQuery.PrintResult printed, String command, String dataFlag) {
        RejectedRecordQuery.ImportFormat form = printed.form();
        List<String> notes = new ArrayList<>();
        notes.add("Printed " + TextFormats.count(printed.records(), "record") + ".");
        if (printed.skipped() > 0) {
            notes.add("Left out, having no value: " + TextFormats.count(printed.skipped(), "record") + ".");
        }
        if (printed.cut() > 0) {
            notes.add("Cut after the first MiB, so take them from their file: "
                    + TextFormats.count(printed.cut(), "record") + ".");
        }
        if (form != null && printed.records() > 0) {
            notes.add("Once they are mended: " + command + " import FILE --entity " + form.entityType() + dataFlag
                    + (form.header() == null && form.file() == null ? "" : ", with the options of the first import"));
        }
        return notes;
    }

    @Override
    public List<String> lines() {
        if (groups.isEmpty()) {
            return List.of("No rejected records.");
        }
        List<String> lines = new ArrayList<>(List.of(TextFormats.count(TextFormats.total(byReason()), "rejected record")
                + ". --print prints them for mending."));
        byReason().forEach((reason, records) -> {
            lines.add(reason + " " + TextFormats.number(records));
            groups.stream()
                    .filter(group -> group.reason().equals(reason))
                    .forEach(group -> lines.add("  " + TextFormats.count(group.records(), group.entityType()) + " from "
                            + group.source() + ", first at " + group.first() + ": " + group.detail()));
        });
        return lines;
    }

    @Override
    public Map<String, Object> json() {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("rejected", TextFormats.total(byReason()));
        json.put("byReason", byReason());
        json.put("groups", groups);
        return json;
    }

    private Map<String, Long> byReason() {
        return groups.stream()
                .collect(Collectors.groupingBy(
                        RejectedRecordQuery.Group::reason,
                        TreeMap::new,
                        Collectors.summingLong(RejectedRecordQuery.Group::records)));
    }
}
