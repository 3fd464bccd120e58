package dev.openrec.datasets.training;

import dev.openrec.backfill.delimited.EventColumnsWanted;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.Progress;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Text;
import dev.openrec.core.state.Sighting;
import dev.openrec.rebuild.Cluster;
import dev.openrec.rebuild.ParsedHistory;
import dev.openrec.stores.files.Location;
import dev.openrec.stores.folder.Catalogs;
import dev.openrec.stores.folder.Workspace;
import dev.openrec.stores.history.History;
import dev.openrec.stores.history.HistoryFile;
import dev.openrec.stores.history.HistoryInventory;
import dev.openrec.stores.history.LossPolicy;
import dev.openrec.stores.history.Slice;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/**
 * Adds to each label the features as they stood at its time. It reads history's events once, and shuffles three times: by
 * identity, to learn what was known when; by entity, to sweep; and back to the labels' order.
 */
public final class TrainingSet {
    /** Roughly what a label's features take in a shuffle, beside a byte of its ids. */
    private static final int SHUFFLED_PER_LABEL_BYTE = 16;

    private final TrainingRequest request;
    private final LabelRows rows;
    private final FeatureChoice choice;
    private final LabelIntake intake;
    private final Progress progress;

    private TrainingSet(TrainingRequest request, LabelRows rows, FeaturePatterns features, Progress progress) {
        this.request = request;
        this.rows = rows;
        this.choice = features.choose(rows.positions().keySet());
        this.intake = new LabelIntake(rows, choice.kinds(), request.rows(), request.now());
        this.progress = progress;
    }

    public static TrainingReport make(
            TrainingRequest request, InputStream standardInput, OutputStream standardOutput, Progress progress) {
        FeaturePatterns features = new FeaturePatterns(new Catalogs(request.data()).inUse(), request.features());
        EventColumnsWanted wanted = features.columnsWanted(request.rows().columns());
        request.to().check(request);
        eventsIn(request, null, progress);
        try (LabelRows rows = LabelRows.open(request, wanted, standardInput)) {
            TrainingSet job = new TrainingSet(request, rows, features, progress);
            job.checkColumns();
            if (request.dryRun()) {
                job.intake.read(null, progress);
                return job.report(List.of(), Map.of());
            }
            request.to().probe();
            try (Workspace workspace = Workspace.await(request.data(), Workspace.Job.TRAINING_SET, progress)) {
                return job.run(workspace, standardOutput);
            }
        } catch (IOException e) {
            throw OpenrecException.because("Cannot write to " + request.data().root(), e);
        }
    }

    private TrainingReport run(Workspace workspace, OutputStream standardOutput) throws IOException {
        intake.read(workspace.staging().resolve("labels"), progress);
        List<Slice> events = eventsIn(request, workspace, progress);
        long bytes = events.stream().mapToLong(Slice::bytes).sum() + SHUFFLED_PER_LABEL_BYTE * intake.labelBytes();
        try (Cluster cluster = Cluster.start(
                TrainingSet.class, request.spark(), workspace, List.of(request.history()), bytes, progress)) {
            ParsedHistory history = new ParsedHistory(cluster, events);
            List<Part> parts = cluster.step("Computing features", () -> {
                JavaRDD<Sighting> sightings =
                        Sightings.upTo(intake.timesMillis().getMax(), cluster, history.messages());
                return Part.writeAll(
                        intake.chunks(),
                        Answers.to(intake.chunks(), sightings, choice, cluster),
                        new Part.Shape(rows.names().size(), choice, request.to().format()),
                        cluster);
            });
            if (history.lines()
                    == history.junk().values().stream()
                            .mapToLong(Long::longValue)
                            .sum()) {
                throw new OpenrecException(
                        noEvents(request.history()),
                        List.copyOf(history.firstJunk().values()));
            }
            if (parts.stream().mapToLong(Part::rows).sum()
                    != intake.timesMillis().getCount()) {
                throw new OpenrecException("The labels in " + workspace.staging()
                        + " do not read back as they were written. Check the disk.");
            }
            workspace.check();
            request.to().check(request);
            request.to()
                    .publish(
                            parts,
                            Stream.concat(rows.names().stream(), choice.names().stream())
                                    .toList(),
                            choice.catalog(),
                            standardOutput);
            return report(parts, history.junk());
        }
    }

    private void checkColumns() {
        progress.note(rows.describe() + "; columns "
                + rows.positions().entrySet().stream()
                        .map(field -> field.getKey() + "=" + rows.names().get(field.getValue()))
                        .collect(Collectors.joining(",")));
        Set<String> seen = new HashSet<>();
        for (String name : rows.names()) {
            // Spark and Hive do not tell names apart by their letter case.
            String plain = name.toLowerCase(Locale.ROOT);
            if (!seen.add(plain) || choice.names().contains(plain)) {
                throw new OpenrecException(
                        LabelRows.NOTHING_WRITTEN + ": the labels' column " + Text.quote(name)
                                + " has the name of another column, or of a feature. Rename it, or leave the feature out of --features.");
            }
        }
        if (request.to().format() == Destination.Format.CSV && !rows.nested().isEmpty()) {
            throw new OpenrecException(LabelRows.NOTHING_WRITTEN + ": CSV cannot hold the list, map or struct "
                    + Text.quote(rows.nested().get(0)) + ". Use --format parquet.");
        }
    }

    private TrainingReport report(List<Part> parts, Map<String, Long> junk) {
        Map<EntityKind, TrainingReport.Coverage> kinds = new EnumMap<>(EntityKind.class);
        choice.kinds()
                .forEach(kind -> kinds.put(
                        kind,
                        new TrainingReport.Coverage(
                                intake.named(kind),
                                parts.stream()
                                        .mapToLong(part -> part.withEvents().getOrDefault(kind, 0L))
                                        .sum())));
        LongSummaryStatistics times = intake.timesMillis();
        return new TrainingReport(
                times.getCount(),
                times.getMin() / 1000,
                times.getMax() / 1000,
                choice.names(),
                kinds,
                junk,
                parts.stream().mapToLong(Part::guardedCells).sum());
    }

    /** Fails if history has lost a file. With a workspace, it also checks the event files' content and updates the inventory. */
    private static List<Slice> eventsIn(TrainingRequest request, @Nullable Workspace workspace, Progress progress) {
        Location history = request.history();
        List<HistoryFile> files;
        try {
            files = new LossPolicy(false, false)
                    .check(new HistoryInventory(request.data(), history), TrainingSet::ofEvents, workspace, progress)
                    .files();
        } catch (IOException e) {
            throw OpenrecException.because("Cannot check the history at " + history, e);
        }
        List<Slice> events = ofEvents(History.of(history, files).files()).stream()
                .map(file -> Slice.whole(history, file))
                .toList();
        if (events.isEmpty()) {
            throw new OpenrecException(noEvents(history));
        }
        return events;
    }

    private static List<HistoryFile> ofEvents(List<HistoryFile> files) {
        return files.stream()
                .filter(file -> file.entityType() == EntityType.EVENT)
                .toList();
    }

    private static String noEvents(Location history) {
        return LabelRows.NOTHING_WRITTEN + ": the history at " + history + " has no valid event.";
    }
}
