package dev.openrec.history.removal;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.EventTombstones;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.RejectionException;
import dev.openrec.core.serving.ImportUndoTombstones;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.folder.JobWorkspace;
import dev.openrec.history.log.HistoryAppender;
import dev.openrec.history.log.HistoryFile;
import dev.openrec.history.tables.GenerationBucketReader;
import dev.openrec.history.tables.GenerationTables;
import dev.openrec.history.tables.HistoryLineFetcher;
import dev.openrec.history.tables.HistoryLinePosition;
import dev.openrec.history.tables.LedgerRecord;
import dev.openrec.history.tables.LedgerTable;
import dev.openrec.history.task.TaskRunner;
import java.io.IOException;
import java.io.Serializable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/**
 * What a removal must know of the identities that have several versions. Finding it reads only the ledger's losers, and
 * the winners that they have lost to.
 *
 * @param uncoveredEvents the versions that would start to count if their event's winner were removed
 * @param deletesWithoutUser the hashes of the deletes that name no user, but belong to an event of an erased one
 * @param replacedProfiles the digests of the versions of users and items that were replaced before the cut-off
 */
public record VersionConflicts(
        List<StoredLine> uncoveredEvents, Set<Long> deletesWithoutUser, Set<Long> replacedProfiles)
        implements Serializable {
    /** A mutation's line in history. */
    public record StoredLine(long source, long offset, long digest) implements Serializable {}

    public static VersionConflicts in(
            GenerationTables tables, RemovalFilter filter, FileLocation root, TaskRunner runner) {
        VersionConflicts all = none();
        for (VersionConflicts found : runner.run("Comparing versions", tables.buckets(), (bucket, scratch) -> {
            try (GenerationBucketReader reader = new GenerationBucketReader(root, bucket)) {
                return in(reader.ledger(), filter);
            }
        })) {
            all.uncoveredEvents.addAll(found.uncoveredEvents);
            all.deletesWithoutUser.addAll(found.deletesWithoutUser);
            all.replacedProfiles.addAll(found.replacedProfiles);
        }
        return all;
    }

    /** Appends a tombstone to history for each of the {@link #uncoveredEvents}, and returns the files that hold them. */
    public List<HistoryFile> appendTombstones(GenerationTables tables, JobWorkspace workspace, Instant now)
            throws IOException {
        List<Message> tombstones = new ArrayList<>();
        DataFolder data = workspace.data();
        try (HistoryLineFetcher lines = new HistoryLineFetcher(data.root(), tables.sources(), data.history())) {
            for (StoredLine line : uncoveredEvents) {
                tombstones.add(EventTombstones.of(
                        lines.readVerified(new HistoryLinePosition(line.source, line.offset), line.digest)));
            }
        } catch (RejectionException e) {
            throw new OpenrecException(
                    "Nothing was removed: the tombstone of an older version of an event would be " + e.detail() + ".");
        }
        tombstones.sort(Comparator.comparing(tombstone -> tombstone.historyDay(now)));
        HistoryAppender appender = new HistoryAppender(workspace, HistoryAppender.RETRACT);
        for (Message tombstone : tombstones) {
            appender.add(EntityType.EVENT, tombstone.historyDay(now), tombstone.line());
        }
        appender.commit();
        return appender.committedFiles();
    }

    private static VersionConflicts none() {
        return new VersionConflicts(new ArrayList<>(), new HashSet<>(), new HashSet<>());
    }

    private static VersionConflicts in(LedgerTable ledger, RemovalFilter filter) {
        VersionConflicts found = none();
        for (EntityType type : filter instanceof RemovalFilter.Expiry ? EntityType.ALL : List.of(EntityType.EVENT)) {
            ledger.losersByIdentity(type).forEachRemaining(losers -> {
                List<LedgerRecord> versions = new ArrayList<>(losers);
                versions.add(requireNonNull(
                        ledger.winner(type, losers.get(0).mutation().identity())));
                versions.sort(Comparator.comparing(LedgerRecord::version).reversed());
                if (type == EntityType.EVENT) {
                    found.addEvent(versions, filter);
                } else {
                    found.addProfile(versions, filter.exclusions().cutOff());
                }
            });
        }
        return found;
    }

    private void addEvent(List<LedgerRecord> latestFirst, RemovalFilter filter) {
        List<LedgerRecord> kept = new ArrayList<>(latestFirst);
        if (kept.removeIf(version -> filter.removes(version.mutation())) && filter instanceof RemovalFilter.Erasure) {
            Predicate<LedgerRecord> lacksUser = version -> version.event().userId() == null;
            kept.stream()
                    .filter(lacksUser)
                    .forEach(delete ->
                            deletesWithoutUser.add(filter.exclusions().erased().hashOf(delete.mutation())));
            kept.removeIf(lacksUser);
        }
        if (!kept.isEmpty() && !kept.get(0).version().deleted() && !kept.get(0).equals(latestFirst.get(0))) {
            LedgerRecord next = kept.get(0);
            uncoveredEvents.add(new StoredLine(
                    next.position().source(),
                    next.position().offset(),
                    next.version().digest()));
        }
    }

    /** Keeps the version that was current at the cut-off, and the tombstones of an undone import, which clear Redis. */
    private void addProfile(List<LedgerRecord> latestFirst, long cutOff) {
        latestFirst.stream()
                .map(LedgerRecord::version)
                .dropWhile(version ->
                        version.madeAtMillis() == 0 || version.madeAtMillis() >= TimeUnit.SECONDS.toMillis(cutOff))
                .skip(1)
                .filter(version -> !ImportUndoTombstones.isWithdrawal(version))
                .forEach(version -> replacedProfiles.add(version.digest()));
    }
}
