package dev.openrec.cli.history;

import static dev.openrec.cli.output.HumanReadableFormats.commaList;
import static dev.openrec.cli.output.HumanReadableFormats.count;
import static dev.openrec.cli.output.HumanReadableFormats.last;
import static dev.openrec.cli.output.HumanReadableFormats.number;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.openrec.cli.output.CommandResultPrinter;
import dev.openrec.cli.output.ConsoleTextBuilder;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.EpochTime;
import dev.openrec.core.message.Strings;
import dev.openrec.core.retention.Exclusions;
import dev.openrec.ingest.search.HistoryInspection;
import dev.openrec.ingest.search.HistoryInspection.Partition;
import java.time.LocalDate;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What {@code history inspect} has found. */
record HistoryInspectionPrinter(HistoryInspection inspection, Exclusions exclusions, SpaceUsagePrinter space)
        implements CommandResultPrinter {
    private static final int DAYS_SHOWN = 14;
    private static final int GAPS_SHOWN = 10;

    record Json(
            @JsonUnwrapped Totals totals,
            List<FolderJson> folders,
            List<HistoryInspection.Gap> gaps,
            Map<String, HistoryInspection.Junk> junkByReason,
            Map<EntityKind, List<HistoryInspection.BusyEntity>> hottest,
            @Nullable LocalDate cutOff,
            int erasedUsers,
            SpaceUsagePrinter.Json space) {}

    record FolderJson(String folder, @JsonUnwrapped Totals totals) {}

    record Totals(long days, long files, long smallFiles, long bytes, long lines, long junk, long repeats) {
        static Totals of(List<Partition> partitions) {
            return new Totals(
                    partitions.stream()
                            .map(Partition::day)
                            .filter(Objects::nonNull)
                            .distinct()
                            .count(),
                    partitions.stream().mapToLong(Partition::files).sum(),
                    partitions.stream().mapToLong(Partition::smallFiles).sum(),
                    partitions.stream().mapToLong(Partition::bytes).sum(),
                    partitions.stream().mapToLong(Partition::lines).sum(),
                    partitions.stream().mapToLong(Partition::junk).sum(),
                    partitions.stream().mapToLong(Partition::repeats).sum());
        }

        Stream<String> cells() {
            String mebibytes = String.format(Locale.ROOT, "%,.1f", bytes / 0x1p20);
            return Stream.of(
                    number(days),
                    number(files),
                    number(smallFiles),
                    mebibytes,
                    number(lines),
                    number(junk),
                    number(repeats));
        }
    }

    @Override
    public void describe(ConsoleTextBuilder text) {
        text.figures("", Stream.of("days", "files", "small", "MiB", "lines", "junk", "repeats"));
        EntityType.ALL.forEach(
                type -> text.figures(type + "s", Totals.of(partitionsOf(type)).cells()));
        List<Partition> days = partitionsOf(EntityType.EVENT).stream()
                .filter(partition -> partition.day() != null)
                .toList();
        if (!days.isEmpty()) {
            text.paragraph("Events run from " + days.get(0).day() + " to "
                    + days.get(days.size() - 1).day() + ". The last days:");
            for (Partition day : last(DAYS_SHOWN, days)) {
                text.figures(String.valueOf(day.day()), Totals.of(List.of(day)).cells());
            }
        }
        text.line("");
        text.row("Gaps", inspection.gaps().isEmpty() ? "none" : describeGaps(inspection.gaps()));
        for (var entry : inspection.junk().entrySet()) {
            HistoryInspection.Junk junk = entry.getValue();
            text.row("Junk", entry.getKey() + " " + number(junk.lines()) + ", as in " + junk.example());
        }
        for (var entry : inspection.hottest().entrySet()) {
            String entities = commaList(entry.getValue(), hot -> Strings.quote(hot.id()) + " " + number(hot.events()));
            text.row("Hottest", entry.getKey() + "s: " + entities);
        }
        long scattered = inspection.partitions().stream()
                .filter(Partition::needsCompaction)
                .count();
        if (scattered > 0) {
            text.row(
                    "Small files",
                    "several in " + count(scattered, "folder") + "; 'history compact' merges those of finished days");
        }
        if (exclusions.cutOff() > 0) {
            text.row("Cut-off", "the events before " + EpochTime.dayOf(exclusions.cutOff()) + " have expired");
        }
        if (exclusions.erased().count() > 0) {
            text.row("Erased", count(exclusions.erased().count(), "user"));
        }
        space.describe(text);
    }

    @Override
    public Json json() {
        List<FolderJson> folders = inspection.partitions().stream()
                .map(partition -> new FolderJson(partition.folder(), Totals.of(List.of(partition))))
                .toList();
        return new Json(
                Totals.of(inspection.partitions()),
                folders,
                inspection.gaps(),
                inspection.junk(),
                inspection.hottest(),
                exclusions.cutOff() == 0 ? null : EpochTime.dayOf(exclusions.cutOff()),
                exclusions.erased().count(),
                space.json());
    }

    private List<Partition> partitionsOf(EntityType type) {
        return inspection.partitions().stream()
                .filter(partition -> partition.type() == type)
                .toList();
    }

    private static String describeGaps(List<HistoryInspection.Gap> gaps) {
        return (gaps.size() > GAPS_SHOWN ? number(gaps.size()) + " without events, the last being " : "no events on ")
                + commaList(
                        last(GAPS_SHOWN, gaps),
                        gap -> gap.from() + (gap.from().equals(gap.to()) ? "" : " to " + gap.to()));
    }
}
