package dev.openrec.history.log;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.message.EpochTime;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.folder.JobWorkspace;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.FileStatus;

/**
 * Joins the small files of finished days, byte for byte. Every step is one rename or deletion, in an order that a kill
 * may cut anywhere. The files that were joined stay for a day, hidden from openrec's listings, for whoever is reading.
 */
public record HistoryCompaction(DataFolder data, Clock clock) {
    /** A file below this size is small. */
    public static final long SMALL_BYTES = 32 << 20;

    public static final Duration GRACE = Duration.ofDays(1);

    /** Files of one folder that become one. */
    public record Merge(String folder, List<HistoryFile> files) {}

    /** A merged file whose sources have been kept for long enough. */
    public record SourceCleanup(HistoryFile merged, int files) {}

    /** {@code waiting} counts files that an earlier run merged less than {@link #GRACE} ago. */
    public record Plan(List<Merge> merges, List<SourceCleanup> cleanups, int waiting) {}

    public Plan plan() throws IOException {
        return planFor(HistoryInventory.of(data).check().failOnLoss());
    }

    private Plan planFor(HistoryLossCheck check) throws IOException {
        Instant now = clock.instant();
        HistoryListing history = HistoryListing.of(data.history(), check.files());
        List<SourceCleanup> releases = new ArrayList<>();
        int waiting = 0;
        Map<String, List<HistoryFile>> small = new TreeMap<>();
        for (HistoryFile file : history.files()) {
            FileLocation folder = folderOf(file);
            if (file.name().startsWith(MergedFileManifest.MERGED_PREFIX)
                    && MergedFileManifest.pending(folder, file.name()).exists()) {
                Optional<MergedFileManifest> note = MergedFileManifest.of(folder, file.name(), file.size());
                if (note.isPresent()) {
                    int held = note.get().sourcesAmong(folder.list()).size();
                    if (now.isBefore(Instant.ofEpochMilli(note.get().atMillis()).plus(GRACE))) {
                        waiting += held;
                    } else {
                        releases.add(new SourceCleanup(file, held));
                    }
                }
            }
            if (isSmall(history.folder(), file)
                    && file.day()
                            .filter(EpochTime.dayOf(now.getEpochSecond())::isAfter)
                            .isPresent()) {
                small.computeIfAbsent(file.folder(), name -> new ArrayList<>()).add(file);
            }
        }
        List<Merge> merges = new ArrayList<>();
        small.forEach((folder, files) -> merges.addAll(mergesOf(folder, files)));
        return new Plan(merges, releases, waiting);
    }

    /** A compressed file is never merged, so it does not count. */
    public static boolean isSmall(FileLocation history, HistoryFile file) {
        return file.size() < SMALL_BYTES
                && HistoryFileSlice.whole(history, file).codec() == null;
    }

    /** Plans under the batch lock, and carries that plan out. */
    public Plan run(Consumer<String> whenBusy, ProgressListener progress) {
        HistoryListing.list(data.history());
        try (JobWorkspace workspace = JobWorkspace.open(data, JobWorkspace.JobKind.BATCH, whenBusy, progress)) {
            HistoryInventory inventory = HistoryInventory.of(data);
            HistoryLossCheck check = inventory.check().failOnLoss();
            Plan plan = planFor(check);
            check.verifyContents(plan.merges().stream()
                            .flatMap(merge -> merge.files().stream())
                            .toList())
                    .record(workspace);
            long done = 0;
            long total = (long) plan.cleanups().size() + plan.merges().size();
            for (SourceCleanup release : plan.cleanups()) {
                deleteSources(workspace, release.merged());
                progress.advance("Compacting", ++done, total);
            }
            for (Merge merge : plan.merges()) {
                inventory.add(
                        workspace,
                        List.of(new MergedFileWriter(data.history(), merge).commit(workspace, clock.instant())));
                deleteOrphanManifests(data.history().resolve(merge.folder()));
                progress.advance("Compacting", ++done, total);
            }
            return plan;
        } catch (IOException e) {
            throw OpenrecException.because("Cannot compact " + data.history(), e);
        }
    }

    private static List<Merge> mergesOf(String folder, List<HistoryFile> files) {
        List<List<HistoryFile>> groups = new ArrayList<>();
        long bytes = 0;
        for (HistoryFile file : files) {
            if (groups.isEmpty() || bytes + file.size() > HistoryAppender.FILE_BYTES) {
                groups.add(new ArrayList<>());
                bytes = 0;
            }
            groups.get(groups.size() - 1).add(file);
            bytes += file.size();
        }
        return groups.stream()
                .filter(group -> group.size() > 1)
                .map(group -> new Merge(folder, group))
                .toList();
    }

    private void deleteSources(JobWorkspace workspace, HistoryFile merged) throws IOException {
        FileLocation folder = folderOf(merged);
        MergedFileManifest note =
                MergedFileManifest.of(folder, merged.name(), merged.size()).orElseThrow();
        FileLocation file = folder.resolve(merged.name());
        if (!file.sha256().equals(note.sha256())) {
            throw new OpenrecException(
                    file + " has changed since it was merged, so the files that it was made from stay. "
                            + (note.hasAllSourcesAmong(folder.list())
                                    ? MergedFileManifest.USE_SOURCES_ADVICE
                                    : "Some of them are gone already, so do not delete it: restore it from a"
                                            + " backup, or look for damaged lines in it."));
        }
        workspace.checkLeaseHeld();
        for (FileStatus source : note.sourcesAmong(folder.list())) {
            folder.resolve(source.getPath().getName()).deleteRecursively();
        }
        // After a power cut, a note that says that the sources are gone must not outlast their deletion.
        folder.sync();
        MergedFileManifest.pending(folder, merged.name())
                .moveReplacing(MergedFileManifest.completed(folder, merged.name()));
        deleteOrphanManifests(folder);
    }

    /** Those of a killed run, and those of merged files that were merged again. */
    private static void deleteOrphanManifests(FileLocation folder) throws IOException {
        Set<String> names =
                folder.list().stream().map(entry -> entry.getPath().getName()).collect(Collectors.toSet());
        for (String name : names) {
            if (MergedFileManifest.mergedFileOf(name)
                    .filter(subject -> !names.contains(subject))
                    .isPresent()) {
                folder.resolve(name).deleteRecursively();
            }
        }
    }

    private FileLocation folderOf(HistoryFile file) {
        return data.history().resolve(file.folder());
    }
}
