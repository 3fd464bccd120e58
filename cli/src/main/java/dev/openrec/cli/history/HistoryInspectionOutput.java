package dev.openrec.cli.history;

import dev.openrec.cli.output.CommandOutput;
import dev.openrec.cli.output.TextFormats;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Strings;
import dev.openrec.ingest.search.HistoryInspection;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The state of a history. */
public record HistoryInspectionOutput(HistoryInspection inspection) implements CommandOutput {
    private static final int DAYS_SHOWN = 14;
    private static final int GAPS_SHOWN = 10;

    @Override
    public List<String> lines() {
        List<String> lines = new ArrayList<>();
        lines.add(TextFormats.columns("", Stream.of("days", "files", "small", "MiB", "lines", "junk", "repeats")));
        for (EntityType type : EntityType.ALL) {
            lines.add(row(type + "s", of(type)));
        }
        List<HistoryInspection.Partition> days = of(EntityType.EVENT).stream()
                .filter(partition -> partition.day() != null)
                .toList();
        if (!days.isEmpty()) {
            lines.addAll(List.of(
                    "",
                    "Events run from " + days.get(0).day() + " to "
                            + days.get(days.size() - 1).day() + ". The last days:"));
            days.stream()
                    .skip(Math.max(0, days.size() - DAYS_SHOWN))
                    .forEach(partition -> lines.add(row(String.valueOf(partition.day()), List.of(partition))));
        }
        lines.add("");
        List<HistoryInspection.Gap> gaps = inspection.gaps();
        lines.add(TextFormats.row(
                "Gaps",
                gaps.isEmpty()
                        ? "none"
                        : (gaps.size() > GAPS_SHOWN
                                        ? TextFormats.number(gaps.size()) + " without events, the last being "
                                        : "no events on ")
                                + gaps.stream()
                                        .skip(Math.max(0, gaps.size() - GAPS_SHOWN))
                                        .map(gap -> gap.from() + (gap.from().equals(gap.to()) ? "" : " to " + gap.to()))
                                        .collect(Collectors.joining(", "))));
        inspection
                .junk()
                .forEach((reason, junk) -> lines.add(TextFormats.row(
                        "Junk", reason + " " + TextFormats.number(junk.lines()) + ", as in " + junk.example())));
        inspection
                .hottest()
                .forEach((kind, hottest) -> lines.add(TextFormats.row(
                        "Hottest",
                        kind + "s: "
                                + hottest.stream()
                                        .map(hot -> Strings.quote(hot.id()) + " " + TextFormats.number(hot.events()))
                                        .collect(Collectors.joining(", ")))));
        long scattered = inspection.partitions().stream()
                .filter(HistoryInspection.Partition::needsCompaction)
                .count();
        if (scattered > 0) {
            lines.add(TextFormats.row(
                    "Small files",
                    "several in " + TextFormats.count(scattered, "folder")
                            + "; 'history compact' merges those of finished days"));
        }
        return lines;
    }

    @Override
    public Map<String, Object> json() {
        Map<String, Object> json = totals(inspection.partitions());
        List<Map<String, Object>> folders = new ArrayList<>();
        for (HistoryInspection.Partition partition : inspection.partitions()) {
            Map<String, Object> folder = new LinkedHashMap<>(Map.of("folder", partition.folder()));
            folder.putAll(totals(List.of(partition)));
            folders.add(folder);
        }
        json.put("folders", folders);
        json.put(
                "gaps",
                inspection.gaps().stream()
                        .map(gap -> new TreeMap<>(Map.of(
                                "from", gap.from().toString(), "to", gap.to().toString())))
                        .toList());
        json.put("junkByReason", inspection.junk());
        Map<String, Object> hottest = new LinkedHashMap<>();
        inspection.hottest().forEach((kind, some) -> hottest.put(kind.toString(), some));
        json.put("hottest", hottest);
        return json;
    }

    private List<HistoryInspection.Partition> of(EntityType type) {
        return inspection.partitions().stream()
                .filter(partition -> partition.type() == type)
                .toList();
    }

    private static String row(String label, List<HistoryInspection.Partition> partitions) {
        Stream<String> totals = totals(partitions).entrySet().stream()
                .map(total -> total.getKey().equals("bytes")
                        ? String.format(Locale.ROOT, "%,.1f", (long) total.getValue() / 0x1p20)
                        : TextFormats.number((long) total.getValue()));
        return TextFormats.columns(label, totals);
    }

    private static Map<String, Object> totals(List<HistoryInspection.Partition> partitions) {
        Map<String, Object> totals = new LinkedHashMap<>();
        totals.put(
                "days",
                partitions.stream()
                        .map(HistoryInspection.Partition::day)
                        .filter(Objects::nonNull)
                        .distinct()
                        .count());
        totals.put(
                "files",
                partitions.stream()
                        .mapToLong(HistoryInspection.Partition::files)
                        .sum());
        totals.put(
                "smallFiles",
                partitions.stream()
                        .mapToLong(HistoryInspection.Partition::smallFiles)
                        .sum());
        totals.put(
                "bytes",
                partitions.stream()
                        .mapToLong(HistoryInspection.Partition::bytes)
                        .sum());
        totals.put(
                "lines",
                partitions.stream()
                        .mapToLong(HistoryInspection.Partition::lines)
                        .sum());
        totals.put(
                "junk",
                partitions.stream().mapToLong(HistoryInspection.Partition::junk).sum());
        totals.put(
                "repeats",
                partitions.stream()
                        .mapToLong(HistoryInspection.Partition::repeats)
                        .sum());
        return totals;
    }
}
