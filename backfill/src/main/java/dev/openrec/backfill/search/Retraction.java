package dev.openrec.backfill.search;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.Progress;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.message.Rejection;
import dev.openrec.core.message.Tombstone;
import dev.openrec.core.message.Version;
import dev.openrec.stores.files.ExternalSort;
import dev.openrec.stores.folder.DataFolder;
import dev.openrec.stores.folder.Workspace;
import dev.openrec.stores.history.History;
import dev.openrec.stores.history.HistoryBatch;
import dev.openrec.stores.history.HistoryFile;
import dev.openrec.stores.history.HistoryInventory;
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

/**
 * Takes events back, by appending tombstones to history. An event is chosen by its latest version, and each of its
 * versions gets a tombstone unless it has one, so running a killed retraction again adds exactly what is missing.
 */
public record Retraction(DataFolder data, EventFilter filter, Instant now, Progress progress) {
    private interface Sink {
        void accept(Message tombstone) throws IOException;
    }

    /** Changes nothing. */
    public Matched preview() {
        HistoryInventory.of(data).check().failOnLoss();
        return History.read(data.history(), history -> {
            try (Scratch scratch = Scratch.create()) {
                return search(history, scratch.folder(), tombstone -> {});
            }
        });
    }

    /** Nothing shows in history until every tombstone is staged. */
    public Matched run(Consumer<List<HistoryFile>> onWritten) {
        HistoryInventory.of(data).check().failOnLoss();
        History.list(data.history());
        Consumer<String> waiting = holder -> progress.note("Waiting for an import or a retraction (" + holder + ").");
        try (Workspace workspace = Workspace.open(data, Workspace.Job.IMPORT, waiting, progress)) {
            File scratch = workspace.scratch().resolve("sort").file();
            return History.read(data.history(), history -> append(history, workspace, scratch, onWritten));
        } catch (IOException | UncheckedIOException e) {
            throw OpenrecException.because("Cannot write to " + data.root(), e);
        }
    }

    private Matched append(History history, Workspace workspace, File scratch, Consumer<List<HistoryFile>> onWritten) {
        try (ExternalSort byDay = new ExternalSort(scratch)) {
            Matched matched = search(
                    history,
                    scratch,
                    tombstone -> byDay.add(ByteBuffer.allocate(Long.BYTES + tombstone.line().length)
                            .putLong(tombstone.historyDay(now).toEpochDay())
                            .put(tombstone.line())
                            .array()));
            HistoryBatch batch = new HistoryBatch(workspace, data, "retract");
            for (Iterator<byte[]> sorted = byDay.sorted(); sorted.hasNext(); ) {
                byte[] entry = sorted.next();
                batch.add(
                        EntityType.EVENT,
                        LocalDate.ofEpochDay(ByteBuffer.wrap(entry).getLong()),
                        Arrays.copyOfRange(entry, Long.BYTES, entry.length));
            }
            batch.publish();
            onWritten.accept(batch.published());
            return matched;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Matched search(History history, File scratch, Sink sink) {
        Matched matched = new Matched(filter, scratch);
        List<HistoryFile> events = history.files().stream()
                .filter(file -> file.entityType() == EntityType.EVENT)
                .toList();
        Biography.forEach(new HistoryScan(history.folder(), events, progress), this::isChosen, scratch, biography -> {
            List<Biography.Entry> upserts = biography.entries().stream()
                    .filter(entry -> !entry.version().deleted())
                    .toList();
            Mutation latest = upserts.get(0).message().mutation();
            if (isChosen(latest)) {
                List<Biography.Entry> visible = upserts.stream()
                        .filter(upsert -> !isHidden(upsert, biography))
                        .toList();
                matched.add(
                        ((Mutation.OfEvent) latest).event(),
                        !biography.winner().version().deleted(),
                        visible.size());
                visible.forEach(upsert -> bury(upsert, sink));
            }
        });
        return matched.finish();
    }

    private boolean isChosen(Mutation mutation) {
        return !mutation.version().deleted() && filter.takes(((Mutation.OfEvent) mutation).event());
    }

    /**
     * From training samples of every time, ours and OpenRec's. OpenRec's date a message without an {@code occurredAt} by
     * its event.
     */
    private static boolean isHidden(Biography.Entry upsert, Biography biography) {
        Version version = upsert.version();
        return biography.entries().stream()
                .map(Biography.Entry::version)
                .anyMatch(other -> other.deleted()
                        && other.occurredAt() == version.occurredAt()
                        && other.knownAtMillis() <= version.knownAtMillis()
                        && (version.occurredAt() != 0 || other.businessTime() == version.businessTime()));
    }

    private static void bury(Biography.Entry upsert, Sink sink) {
        try {
            sink.accept(Tombstone.of(upsert.message()));
        } catch (Rejection e) {
            throw new OpenrecException("Nothing was retracted: a tombstone for " + upsert.file() + " line "
                    + upsert.line() + " would be " + e.detail() + ".");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
