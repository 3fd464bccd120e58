package dev.openrec.ingest.search;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.EventTombstones;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.message.MutationVersion;
import dev.openrec.core.message.RejectionException;
import dev.openrec.history.files.ExternalSort;
import dev.openrec.history.files.TempFolder;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.folder.JobWorkspace;
import dev.openrec.history.log.HistoryAppender;
import dev.openrec.history.log.HistoryFile;
import dev.openrec.history.log.HistoryInventory;
import dev.openrec.history.log.HistoryListing;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Takes events back, by appending tombstones to history. An event is chosen by its latest version, and each of its
 * versions gets a tombstone unless it has one, so running a killed retraction again adds exactly what is missing.
 */
public record RetractionJob(DataFolder data, RetractionFilter filter, Instant now, ProgressListener progress) {
    private interface Sink {
        void accept(Message tombstone) throws IOException;
    }

    /** Changes nothing. */
    public RetractionStatistics preview() {
        return HistoryInventory.of(data).check().failOnLoss().listing().read(history -> {
            try (TempFolder scratch = TempFolder.create()) {
                return search(history, scratch.folder(), tombstone -> {});
            }
        });
    }

    /** Nothing shows in history until every tombstone is staged. */
    public RetractionStatistics run(Consumer<List<HistoryFile>> onWritten) {
        // Check before taking the lease, which would create a data folder whose name was only mistyped.
        HistoryInventory.of(data).check().failOnLoss().listing();
        Consumer<String> waiting = holder -> progress.note("Waiting for an import or a retraction (" + holder + ").");
        try (JobWorkspace workspace = JobWorkspace.open(data, JobWorkspace.JobKind.IMPORT, waiting, progress)) {
            File scratch = workspace.scratch().resolve("sort").file();
            return HistoryListing.list(data.history()).read(history -> append(history, workspace, scratch, onWritten));
        } catch (IOException | UncheckedIOException e) {
            throw OpenrecException.because("Cannot write to " + data.root(), e);
        }
    }

    private RetractionStatistics append(
            HistoryListing history, JobWorkspace workspace, File scratch, Consumer<List<HistoryFile>> onWritten) {
        try (ExternalSort byDay = new ExternalSort(scratch)) {
            RetractionStatistics matched = search(
                    history,
                    scratch,
                    tombstone -> byDay.add(ByteBuffer.allocate(Long.BYTES + tombstone.line().length)
                            .putLong(tombstone.historyDay(now).toEpochDay())
                            .put(tombstone.line())
                            .array()));
            HistoryAppender batch = new HistoryAppender(workspace, "retract");
            for (Iterator<byte[]> sorted = byDay.sorted(); sorted.hasNext(); ) {
                byte[] entry = sorted.next();
                batch.add(
                        EntityType.EVENT,
                        LocalDate.ofEpochDay(ByteBuffer.wrap(entry).getLong()),
                        Arrays.copyOfRange(entry, Long.BYTES, entry.length));
            }
            batch.commit();
            onWritten.accept(batch.committedFiles());
            return matched;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private RetractionStatistics search(HistoryListing history, File scratch, Sink sink) {
        RetractionStatistics matched = new RetractionStatistics(filter, scratch);
        ParallelHistoryScan scan = new ParallelHistoryScan(history.only(Set.of(EntityType.EVENT)), progress);
        IdentityVersions.forEach(scan, this::isChosen, scratch, versions -> {
            List<IdentityVersions.Entry> upserts = versions.entries().stream()
                    .filter(entry -> !entry.version().deleted())
                    .toList();
            Mutation latest = upserts.get(0).message().mutation();
            if (isChosen(latest)) {
                List<IdentityVersions.Entry> visible = upserts.stream()
                        .filter(upsert -> !hasTombstone(upsert, versions))
                        .toList();
                matched.add(
                        ((Mutation.OfEvent) latest).event(),
                        !versions.winner().version().deleted(),
                        visible.size());
                visible.forEach(upsert -> addTombstone(upsert, sink));
            }
        });
        return matched.finish();
    }

    private boolean isChosen(Mutation mutation) {
        return !mutation.version().deleted() && filter.matches(((Mutation.OfEvent) mutation).event());
    }

    /**
     * From training samples of every time, ours and OpenRec's. OpenRec's date a message without an {@code occurredAt} by
     * its event.
     */
    private static boolean hasTombstone(IdentityVersions.Entry upsert, IdentityVersions versions) {
        MutationVersion version = upsert.version();
        return versions.entries().stream()
                .map(IdentityVersions.Entry::version)
                .anyMatch(other -> other.deleted()
                        && other.occurredAt() == version.occurredAt()
                        && other.knownAtMillis() <= version.knownAtMillis()
                        && (version.occurredAt() != 0 || other.businessTime() == version.businessTime()));
    }

    private static void addTombstone(IdentityVersions.Entry upsert, Sink sink) {
        try {
            sink.accept(EventTombstones.of(upsert.message()));
        } catch (RejectionException e) {
            throw new OpenrecException("Nothing was retracted: a tombstone for " + upsert.file() + " line "
                    + upsert.line() + " would be " + e.detail() + ".");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
