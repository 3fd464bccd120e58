package dev.openrec.backfill.audit;

import dev.openrec.backfill.audit.AuditTaskConfig.Action;
import dev.openrec.core.compact.CompactSnapshot;
import dev.openrec.core.feature.AsOfTime;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.feature.Lookahead;
import dev.openrec.core.serving.RedisKeyKind;
import dev.openrec.core.serving.RedisKeys;
import dev.openrec.core.serving.RedisWrite;
import dev.openrec.core.snapshot.ParsedRedisSnapshot;
import dev.openrec.core.snapshot.StoredSnapshotHead;
import dev.openrec.core.state.EntityFeatureState;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.PeekingIterator;
import dev.openrec.history.sorted.SortedTable;
import dev.openrec.history.tables.EntityStateChanges;
import dev.openrec.history.tables.EntityStateTable;
import dev.openrec.history.tables.EntityStateTable.StoredEntity;
import dev.openrec.history.tables.GenerationBucket;
import dev.openrec.history.tables.GenerationBucketReader;
import dev.openrec.history.task.TaskRunner;
import dev.openrec.serving.redis.RedisReader;
import dev.openrec.serving.redis.RedisWriter;
import dev.openrec.serving.redis.WriteOutcome;
import java.io.File;
import java.io.IOException;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites the stale snapshots of one bucket. It reads only the {@link StoredSnapshotHead} of each stored snapshot, and
 * computes a snapshot from the state only if it is stale. A snapshot without such a head is compared in full.
 *
 * @param root the data folder
 */
record BucketRefreshTask(AuditTaskConfig config, FileLocation root, Set<EntityKind> kinds, Duration maxAge)
        implements TaskRunner.Task<BucketRefreshTask.Input, AuditFindings> {
    private static final int ENTITIES_PER_BATCH = 1000;

    /** A whole snapshot can take megabytes, so fewer of those are read at once. */
    private static final int WHOLE_SNAPSHOTS_PER_READ = 50;

    /**
     * @param baseState the bucket's state before the new history; empty to compare every event set in full
     * @param entities the entities to look up; null for all of the task's kinds
     */
    record Input(
            GenerationBucket bucket,
            SortedTable baseState,
            @Nullable List<EntityRef> entities) implements Serializable {}

    /**
     * An entity's state, and the head of its snapshot in Redis, which is null if it has none.
     *
     * @param compactReason why the snapshot must be written for the sake of its compact snapshot; null if it need not be
     */
    record Candidate(
            EntityRef entity,
            EntityFeatureState state,
            boolean isStored,
            @Nullable StoredSnapshotHead head,
            @Nullable SnapshotStaleReason compactReason) {}

    @Override
    public AuditFindings run(Input input, File scratch) throws IOException {
        try (GenerationBucketReader bucket = new GenerationBucketReader(root, input.bucket());
                AuditTaskContext context = new AuditTaskContext(config);
                EntityStateChanges changes = new EntityStateChanges(root, input.baseState(), bucket)) {
            EventSetRefresher sets = new EventSetRefresher(bucket, changes, context, scratch);
            for (Iterator<StoredEntity> entities = entitiesOf(input, bucket.state()); entities.hasNext(); ) {
                List<Candidate> batch = readBatch(entities, bucket.state(), context);
                if (input.entities() != null) {
                    batch.forEach(
                            found -> context.findings.idsSeen.add(found.entity().id()));
                }
                // A user's snapshot vouches for the user's sets in later runs, so Redis must have the sets first.
                sets.repairSetsOf(batch.stream()
                        .filter(candidate -> candidate.entity().kind().equals(EntityKind.USER))
                        .toList());
                context.flush();
                refresh(batch, context);
            }
            context.flush();
            return context.findings;
        }
    }

    private Iterator<StoredEntity> entitiesOf(Input input, EntityStateTable state) {
        List<EntityRef> named = input.entities();
        return named == null
                ? PeekingIterator.flatMapping(kinds.stream().sorted().iterator(), state::entities)
                : PeekingIterator.flatMapping(
                        named.iterator(), entity -> state.find(entity).stream().iterator());
    }

    private List<Candidate> readBatch(
            Iterator<StoredEntity> entities, EntityStateTable state, AuditTaskContext context) {
        List<StoredEntity> stored = new ArrayList<>();
        while (stored.size() < ENTITIES_PER_BATCH && entities.hasNext()) {
            stored.add(entities.next());
        }
        List<EntityRef> refs = stored.stream().map(StoredEntity::entity).toList();
        List<RedisReader.StringValue> starts = context.reader.readSnapshotHeads(refs);
        List<Optional<CompactSnapshot.Header>> compactHeaders = context.reader.readCompactHeaders(refs);
        List<Candidate> batch = new ArrayList<>();
        for (int i = 0; i < stored.size(); i++) {
            RedisReader.StringValue start = starts.get(i);
            batch.add(new Candidate(
                    stored.get(i).entity(),
                    state.featuresOf(stored.get(i), config.catalog()),
                    start.exists(),
                    start.exists() ? StoredSnapshotHead.parse(start.bytes()).orElse(null) : null,
                    reasonInCompact(start, compactHeaders.get(i))));
        }
        return batch;
    }

    private void refresh(List<Candidate> batch, AuditTaskContext context) {
        ExpiryWindow window = config.expiryWindow();
        List<Candidate> withoutHead = new ArrayList<>();
        for (Candidate candidate : batch) {
            StoredSnapshotHead head = candidate.head();
            long expiry =
                    config.retention().snapshotExpiry(candidate.entity().kind(), candidate.state()::lastEventTime);
            if (expiry <= (candidate.isStored() ? window.clock() : window.dueUpTo())) {
                deleteExpired(candidate, context);
            } else if (head != null) {
                writeIfStale(candidate, reasonInHead(candidate, head), context);
            } else if (candidate.isStored()) {
                withoutHead.add(candidate);
            } else {
                writeIfStale(candidate, Optional.of(SnapshotStaleReason.MISSING), context);
            }
        }
        for (int from = 0; from < withoutHead.size(); from += WHOLE_SNAPSHOTS_PER_READ) {
            List<Candidate> some =
                    withoutHead.subList(from, Math.min(withoutHead.size(), from + WHOLE_SNAPSHOTS_PER_READ));
            List<RedisReader.StringValue> values = context.reader.readStrings(some.stream()
                    .map(candidate -> RedisKeys.snapshot(candidate.entity()))
                    .toList());
            for (int i = 0; i < some.size(); i++) {
                writeIfStale(some.get(i), reasonInWhole(some.get(i), values.get(i)), context);
            }
        }
    }

    private static void deleteExpired(Candidate candidate, AuditTaskContext context) {
        if (candidate.isStored()) {
            context.writerFor(Action.REPAIR)
                    .write(
                            new RedisWrite.OfExpiredSnapshot(
                                    candidate.entity(), candidate.state().lastEventTime()),
                            outcome -> context.findings.add(
                                    AuditFindings.Counter.EXPIRED_SNAPSHOTS, outcome == WriteOutcome.WRITTEN ? 1 : 0));
        }
    }

    private Optional<SnapshotStaleReason> reasonInHead(Candidate candidate, StoredSnapshotHead head) {
        if (head.asOfTime() > config.fence().foreignUpTo()) {
            return Optional.of(SnapshotStaleReason.DAMAGED);
        } else if (isOld(head.asOfTime(), head.exactUntil())) {
            return Optional.of(SnapshotStaleReason.OLD);
        } else if (!head.stamp().equals(config.catalog().stamp())) {
            return Optional.of(SnapshotStaleReason.OTHER_CATALOG);
        }
        return head.eventsDigest() == candidate.state().eventsDigest()
                ? Optional.empty()
                : Optional.of(SnapshotStaleReason.BEHIND_HISTORY);
    }

    private Optional<SnapshotStaleReason> reasonInWhole(Candidate candidate, RedisReader.StringValue value) {
        ParsedRedisSnapshot stored =
                RedisSnapshotCheck.parse(value, config.fence()).orElse(null);
        if (stored == null) {
            return Optional.of(SnapshotStaleReason.ofUnreadable(value));
        } else if (isOld(stored.asOfTime(), stored.exactUntil())) {
            return Optional.of(SnapshotStaleReason.OLD);
        } else if (!stored.hasRecentStats()) {
            return Optional.of(SnapshotStaleReason.NO_RECENT_STATS);
        } else if (!stored.stamp().equals(config.catalog().stamp())) {
            return Optional.of(SnapshotStaleReason.OTHER_CATALOG);
        }
        AsOfTime asStored =
                new AsOfTime.Fixed(Math.max(stored.asOfTime(), candidate.state().lastEventTime()));
        return stored.differencesFrom(candidate.state().snapshot(asStored, stored.tiling()))
                        .isEmpty()
                ? Optional.empty()
                : Optional.of(SnapshotStaleReason.BEHIND_HISTORY);
    }

    /** A snapshot of another program has no revision, and needs no compact snapshot. */
    private @Nullable SnapshotStaleReason reasonInCompact(
            RedisReader.StringValue snapshotStart, Optional<CompactSnapshot.Header> header) {
        OptionalLong revision = ParsedRedisSnapshot.revisionIn(snapshotStart.bytes());
        if (revision.isEmpty()) {
            return null;
        }
        if (header.isEmpty() || header.get().revision() != revision.getAsLong()) {
            return SnapshotStaleReason.NO_COMPACT_SNAPSHOT;
        }
        return header.get().renewalTime() <= config.fence().clock() ? SnapshotStaleReason.DUE_TO_CHANGE : null;
    }

    private boolean isOld(long asOfTime, OptionalLong exactUntil) {
        long now = config.fence().clock();
        return asOfTime < now - maxAge.toSeconds() || exactUntil.orElse(now) < now;
    }

    /** A dry run only checks the fence, so it does not compute the snapshot. */
    private void writeIfStale(Candidate candidate, Optional<SnapshotStaleReason> ofSnapshot, AuditTaskContext context) {
        Optional<SnapshotStaleReason> reason = ofSnapshot.or(() -> Optional.ofNullable(candidate.compactReason()));
        if (reason.isEmpty()) {
            context.findings.count(RedisKeyKind.SNAPSHOTS, KeyVerdict.MATCHING);
            return;
        }
        EntityRef entity = candidate.entity();
        Consumer<WriteOutcome> onOutcome = outcome -> {
            if (context.recordMismatch(
                    RedisSnapshotCheck.mismatch(RedisKeys.snapshot(entity), reason.get(), List.of()), outcome)) {
                context.findings.stale.merge(reason.get(), 1L, Long::sum);
            }
        };
        RedisWriter writer = context.writerFor(Action.REPAIR);
        if (config.does(Action.REPAIR)) {
            writer.writeSnapshot(
                    candidate
                            .state()
                            .snapshot(new AsOfTime.Now(config.fence().clock()), config.tiling(), Lookahead.BATCH),
                    onOutcome);
        } else {
            writer.write(RedisWrite.OfSnapshot.forDryRun(entity), onOutcome);
        }
    }
}
