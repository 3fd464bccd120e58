package dev.openrec.ingest.search;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Event;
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
import java.util.function.Consumer;
import org.apache.commons.io.function.IOConsumer;

/**
 * Retracts events by appending tombstones to history. The filter is applied to an event's latest version. Each version
 * of a selected event gets a tombstone unless it already has one, so running a killed retraction again adds exactly
 * what is missing.
 */
public record RetractionJob(DataFolder data, EventsToRetractFilter filter, Instant now, ProgressListener progress) {

    /** Finds what would be retracted, without changing anything. */
    public RetractionStatistics preview() {
        return HistoryInventory.of(data).check().failOnLoss().listing().read(history -> {
            try (TempFolder scratch = TempFolder.create()) {
                return search(history, scratch.folder(), tombstone -> {});
            }
        });
    }

    /** Stages all the tombstones before committing any. */
    public RetractionStatistics run(Consumer<List<HistoryFile>> onWritten) {
        // Check before taking the lease, which would create a data folder whose name was only mistyped.
        HistoryInventory.of(data).check().failOnLoss().listing();
        Consumer<String> waiting = holder -> progress.note("Waiting for an import or a retraction (" + holder + ").");
        try (JobWorkspace workspace = JobWorkspace.open(data, JobWorkspace.JobKind.IMPORT, waiting, progress)) {
            File scratch = workspace.scratch().resolve("sort").file();
            return HistoryInventory.of(data)
                    .check()
                    .listing()
                    .read(history -> append(history, workspace, scratch, onWritten));
        } catch (IOException | UncheckedIOException e) {
            throw OpenrecException.because("Cannot write to " + data.root(), e);
        }
    }

    private RetractionStatistics append(
            HistoryListing history, JobWorkspace workspace, File scratch, Consumer<List<HistoryFile>> onWritten) {
        try (ExternalSort byDay = new ExternalSort(scratch)) {
            RetractionStatistics statistics = search(
                    history,
                    scratch,
                    tombstone -> byDay.add(ByteBuffer.allocate(Long.BYTES + tombstone.line().length)
                            .putLong(tombstone.historyDay(now).toEpochDay())
                            .put(tombstone.line())
                            .array()));
            HistoryAppender appender = new HistoryAppender(workspace, HistoryAppender.RETRACT);
            for (Iterator<byte[]> sorted = byDay.sorted(); sorted.hasNext(); ) {
                byte[] entry = sorted.next();
                appender.add(
                        EntityType.EVENT,
                        LocalDate.ofEpochDay(ByteBuffer.wrap(entry).getLong()),
                        Arrays.copyOfRange(entry, Long.BYTES, entry.length));
            }
            appender.commit();
            onWritten.accept(appender.committedFiles());
            return statistics;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private RetractionStatistics search(HistoryListing history, File scratch, IOConsumer<Message> sink) {
        RetractionStatistics statistics = new RetractionStatistics(filter, scratch);
        new MutationSearch(data, history, scratch, progress)
                .forEachIdentity(MutationQuery.matching(filter), versions -> {
                    List<IdentityMutationList.Entry> upserts = versions.entries().stream()
                            .filter(entry -> !entry.version().deleted())
                            .toList();
                    if (!upserts.isEmpty() && filter.matches(eventOf(upserts.get(0)))) {
                        List<IdentityMutationList.Entry> visible = upserts.stream()
                                .filter(upsert -> !hasTombstone(upsert, versions))
                                .toList();
                        statistics.add(
                                eventOf(upserts.get(0)), versions.winner().version(), visible.size());
                        visible.forEach(upsert -> addTombstone(upsert, history, sink));
                    }
                });
        return statistics.finish();
    }

    private static Event eventOf(IdentityMutationList.Entry entry) {
        return ((Mutation.OfEvent) entry.message().mutation()).event();
    }

    /**
     * Whether a delete already hides this version from training samples at every point in time. OpenRec's samples date
     * a message without an {@code occurredAt} by its event time, so in that case the event times must match too.
     */
    private static boolean hasTombstone(IdentityMutationList.Entry upsert, IdentityMutationList versions) {
        MutationVersion version = upsert.version();
        return versions.entries().stream()
                .map(IdentityMutationList.Entry::version)
                .anyMatch(other -> other.deleted()
                        && other.occurredAt() == version.occurredAt()
                        && other.knownAtMillis() <= version.knownAtMillis()
                        && (version.occurredAt() != 0 || other.businessTime() == version.businessTime()));
    }

    private static void addTombstone(
            IdentityMutationList.Entry upsert, HistoryListing history, IOConsumer<Message> sink) {
        try {
            sink.accept(EventTombstones.of(upsert.message()));
        } catch (RejectionException e) {
            long line = new HistoryLineNumbers(history.folder(), List.of(upsert.place())).of(upsert.place());
            throw new OpenrecException("Nothing was retracted: a tombstone for " + upsert.file() + " line " + line
                    + " would be " + e.detail() + ".");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
