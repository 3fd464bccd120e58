package dev.openrec.backfill.audit;

import dev.openrec.core.ProgressListener;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.serving.RedisKeyKind;
import dev.openrec.core.serving.RedisRevisionFence;
import dev.openrec.core.snapshot.ParsedRedisSnapshot;
import dev.openrec.history.build.GenerationTablesRemover;
import dev.openrec.history.tables.GenerationTables;
import dev.openrec.rebuild.BatchJobContext;
import dev.openrec.serving.batch.RedisBatchPass;
import dev.openrec.serving.redis.EventSetTrimmer;
import dev.openrec.serving.redis.RedisCommand;
import dev.openrec.serving.redis.RedisReader;
import dev.openrec.serving.redis.RedisRemovalRecord;
import java.io.IOException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Brings Redis in line with a history from which events have been removed. If the changed keys are unknown, or Redis
 * has missed an earlier removal, every key is compared with what is left.
 *
 * @param orphanBefore one of the {@link OrphanSnapshots} is deleted only if its last event is before this epoch second
 * @param orphanUpToRevision up to this revision, such a snapshot is deleted even if it is newer than history
 * @param newestExpiredEvent the time of the newest event that a stream has dropped as expired. The stream may have
 *     published that event earlier, so every key is compared if this time has changed since the last refresh. Pass null
 *     if the stream may have published events that history lacks. This refresh and the next then compare every key.
 */
public record RefreshAfterRemoval(
        RedisAuditRequest request,
        long orphanBefore,
        long orphanUpToRevision,
        @Nullable Long newestExpiredEvent) {

    /** A snapshot is not written again for its age alone. */
    private static final Duration ANY_AGE = ChronoUnit.MILLENNIA.getDuration();

    private static final int HEADS_PER_READ = 1000;

    /** Counts the writes that have changed Redis. */
    public record Result(long snapshotsWritten, long snapshotsDeleted, long membersRemoved) {
        private Result plus(Result other) {
            return new Result(
                    snapshotsWritten + other.snapshotsWritten,
                    snapshotsDeleted + other.snapshotsDeleted,
                    membersRemoved + other.membersRemoved);
        }
    }

    /**
     * The keys that an expiry changes, provided that Redis has had every removal up to {@code versionBefore}.
     *
     * @param cutOff the events before this epoch second have expired
     */
    public record Changes(long versionBefore, long cutOff, GenerationTablesRemover.NamedByEvents named) {}

    /**
     * A pass that has refreshed the changed keys, except for the snapshots that were newer than {@code revision}.
     *
     * @param id the pass writes this to the {@link RedisRemovalRecord} last, so a Redis that has it has all the writes
     */
    public record FirstPass(String id, long revision, Result result) {}

    /**
     * Refreshes the changed keys while a stream still runs on its old state. That stream may write old values again, so
     * {@link #run} must follow once it has switched.
     *
     * @param run the job's context, whose listing of history is from before the removal
     * @param before the tables as they were before the removal
     */
    public FirstPass runFirstPass(
            BatchJobContext run, GenerationTables tables, GenerationTables before, Changes changes) throws IOException {
        run.workspace().checkLeaseHeld();
        // Some of the listed files are about to go, so Redis must not record one of them as its newest import.
        return pass(run.progress()).run(run.input().withoutFiles(), fence -> {
            Result result = refreshChanged(run, tables, before, changes, changes.named.entities(), fence);
            String id = UUID.randomUUID().toString();
            RedisRemovalRecord.readFrom(request.redis()).withFirstPass(id).writeTo(request.redis());
            return new FirstPass(id, fence.revision(), result);
        });
    }

    /**
     * Refreshes only the changed keys if it can, and otherwise all of them. The result includes that of the first pass.
     *
     * @param before the tables as they were before the removal
     * @param changes null if they are not known
     * @param first null if there was no first pass
     */
    public Result run(
            BatchJobContext run,
            GenerationTables tables,
            GenerationTables before,
            @Nullable Changes changes,
            @Nullable FirstPass first)
            throws IOException {
        long version = run.scanPlan().history().exclusions().version();
        return run.runRedisPass(pass(run.progress()), fence -> {
            RedisRemovalRecord stored = RedisRemovalRecord.readFrom(request.redis());
            Result result;
            if (changes == null || !lacksOnly(changes, stored)) {
                result = refreshAll(run, tables, before, fence);
            } else {
                Set<EntityRef> entities = first != null && first.id.equals(stored.firstPass())
                        ? writtenAfter(first.revision, changes.named.entities(), fence)
                        : changes.named.entities();
                result = refreshChanged(run, tables, before, changes, entities, fence);
            }
            if (newestExpiredEvent != null) {
                RedisRemovalRecord.of(version, newestExpiredEvent).writeTo(request.redis());
            }
            return first == null ? result : result.plus(first.result);
        });
    }

    /** Whether the record shows that Redis has had every earlier removal, so that only these changes are missing. */
    private boolean lacksOnly(Changes changes, RedisRemovalRecord stored) {
        return stored.version() == changes.versionBefore
                && Objects.equals(newestExpiredEvent, stored.newestExpiredEvent());
    }

    private RedisBatchPass pass(ProgressListener progress) {
        return request.source().redisPass(request.redis(), request.takeover(), progress);
    }

    private Result refreshAll(
            BatchJobContext run, GenerationTables tables, GenerationTables before, RedisRevisionFence fence) {
        long cutOff = run.scanPlan().history().exclusions().cutOff();
        long trimmed = cutOff == 0 ? 0 : EventSetTrimmer.trimAllBefore(cutOff, request.redis());
        long deleted = orphans(run, tables).deleteAll(fence.raisedTo(orphanUpToRevision));
        return resultOf(refreshOf(/* ids= */ null).refresh(run, tables, before, fence), deleted, trimmed);
    }

    /** Trims all changed event sets, and refreshes the given entities. */
    private Result refreshChanged(
            BatchJobContext run,
            GenerationTables tables,
            GenerationTables before,
            Changes changes,
            Set<EntityRef> entities,
            RedisRevisionFence fence) {
        long trimmed = EventSetTrimmer.trimBefore(changes.cutOff, changes.named.eventSets(), request.redis());
        long deleted = orphans(run, tables).deleteAmong(entities, fence.raisedTo(orphanUpToRevision));
        Set<String> ids = entities.stream().map(EntityRef::id).collect(Collectors.toSet());
        return resultOf(refreshOf(ids).refresh(run, tables, before, fence), deleted, trimmed);
    }

    private SnapshotRefreshJob refreshOf(@Nullable Set<String> ids) {
        return new SnapshotRefreshJob(request, ANY_AGE, new SnapshotRefreshJob.Scope(Set.of(), ids));
    }

    private static Result resultOf(AuditFindings refreshed, long deleted, long trimmed) {
        return new Result(
                refreshed.repairable(RedisKeyKind.SNAPSHOTS),
                deleted + refreshed.of(AuditFindings.Counter.EXPIRED_SNAPSHOTS),
                trimmed);
    }

    /** Returns the entities whose snapshots are newer than this revision, but not too new for the fence. */
    private Set<EntityRef> writtenAfter(long revision, Set<EntityRef> entities, RedisRevisionFence fence) {
        long upTo = fence.raisedTo(orphanUpToRevision).revision();
        Set<EntityRef> written = new HashSet<>();
        try (RedisReader reader = new RedisReader(request.redis())) {
            for (List<EntityRef> some : RedisCommand.partition(List.copyOf(entities), HEADS_PER_READ)) {
                List<RedisReader.StringValue> heads = reader.readSnapshotHeads(some);
                for (int i = 0; i < some.size(); i++) {
                    OptionalLong stored =
                            ParsedRedisSnapshot.revisionIn(heads.get(i).bytes());
                    if (stored.isPresent() && stored.getAsLong() > revision && stored.getAsLong() <= upTo) {
                        written.add(some.get(i));
                    }
                }
            }
        }
        return written;
    }

    private OrphanSnapshots orphans(BatchJobContext run, GenerationTables tables) {
        return new OrphanSnapshots(request, run, tables, orphanBefore);
    }
}
