package dev.openrec.rebuild.restore;

import dev.openrec.client.connection.RedisAddress;
import dev.openrec.core.feature.AsOfTime;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.Lookahead;
import dev.openrec.core.retention.Retention;
import dev.openrec.core.serving.EventSetMember;
import dev.openrec.core.serving.RedisKeyKind;
import dev.openrec.core.serving.RedisKeys;
import dev.openrec.core.serving.RedisRevisionFence;
import dev.openrec.core.serving.RedisWrite;
import dev.openrec.core.snapshot.Snapshot;
import dev.openrec.core.snapshot.TileBoundaries;
import dev.openrec.core.snapshot.TilingPolicy;
import dev.openrec.core.state.EntityFeatureState;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.PeekingIterator;
import dev.openrec.history.tables.EntityStateTable;
import dev.openrec.history.tables.GenerationBucketReader;
import dev.openrec.history.task.TaskRunner;
import dev.openrec.rebuild.recompute.EventSetMemberAggregation;
import dev.openrec.rebuild.recompute.ResolvedProfile;
import dev.openrec.serving.redis.RedisRestoreProgress;
import dev.openrec.serving.redis.RedisWriter;
import dev.openrec.serving.redis.WriteOutcome;
import java.io.File;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Writes one {@link RestorePart}, and records it as finished. If an interrupted run has finished the part, only what has
 * changed since is written.
 *
 * @param root the data folder
 * @param startedAtMillis the system time at which the job's clock showed {@code now}, to measure the time since
 */
record RestoreTask(
        RedisAddress redis,
        RedisRevisionFence fence,
        FileLocation root,
        Catalog catalog,
        AsOfTime.Now now,
        TilingPolicy tiling,
        Retention retention,
        RedisRestoreProgress.RestoreRun run,
        long startedAtMillis)
        implements TaskRunner.Task<RestorePart, RestoreTally> {
    /** The event sets of this many users are written before their snapshots are. */
    private static final int ENTITIES_PER_ROUND = 500;

    /** The members of a user who has more are grouped by set in a slower way, which can spill to disk. */
    private static final int MAX_MEMBERS_IN_MEMORY = 1000;

    @Override
    public RestoreTally run(RestorePart part, File scratch) {
        try (RedisWriter writer = RedisWriter.restoring(redis, fence);
                GenerationBucketReader bucket = new GenerationBucketReader(root, part.bucket());
                EventSetMemberAggregation sets = new EventSetMemberAggregation(scratch)) {
            RedisRestoreProgress progress = writer.restoreProgress();
            Optional<Set<String>> changed =
                    progress.find(run, part.name()).flatMap(earlier -> part.idsChangedSince(earlier, root, now));
            PartWriter keys = new PartWriter(this, part, bucket, sets, writer, changed.orElse(null));
            keys.write();
            RestoreTally tally = keys.tally.flush(writer);
            changed.ifPresent(ids -> tally.markResumed());
            // A later run may be able to make a write that was skipped, and must renew tiles that expire.
            if (tally.isAllWritten() && !keys.hasExpiringTiles) {
                long elapsedSeconds = (System.currentTimeMillis() - startedAtMillis) / 1000;
                progress.finish(
                        run,
                        part.name(),
                        part.finished(),
                        changed.isPresent() ? OptionalLong.empty() : OptionalLong.of(now.clock() + elapsedSeconds));
            }
            return tally;
        }
    }

    private static final class PartWriter {
        private final RestoreTask task;
        private final RestorePart part;
        private final GenerationBucketReader bucket;
        private final EventSetMemberAggregation sets;
        private final RedisWriter writer;
        private final RestoreTally tally = new RestoreTally();

        /** Null if every id is to be written. */
        private final @Nullable Set<String> changedIds;

        /** The owners of the event sets that several user ids may share. These sets are written first. */
        private final Set<String> sharedOwners = new HashSet<>();

        private boolean hasExpiringTiles;

        PartWriter(
                RestoreTask task,
                RestorePart part,
                GenerationBucketReader bucket,
                EventSetMemberAggregation sets,
                RedisWriter writer,
                @Nullable Set<String> changedIds) {
            this.task = task;
            this.part = part;
            this.bucket = bucket;
            this.sets = sets;
            this.writer = writer;
            this.changedIds = changedIds;
        }

        void write() {
            if (part.content() == RestorePart.Content.PROFILES) {
                writeProfiles();
                return;
            }
            boolean active = part.content() == RestorePart.Content.ACTIVE;
            if (part.kind().equals(EntityKind.USER)) {
                findSharedOwners();
            }
            if (active) {
                sharedOwners.forEach(this::writeEventSetsOf);
            }
            List<EntityFeatureState> round = new ArrayList<>();
            for (Iterator<EntityStateTable.StoredEntity> all = bucket.state().entities(part.kind()); all.hasNext(); ) {
                EntityStateTable.StoredEntity stored = all.next();
                if (!isDue(stored.entity().id())) {
                    continue;
                }
                EntityFeatureState features = bucket.state().featuresOf(stored, task.catalog);
                if (features.hasEventSince(task.run.activeSince()) != active) {
                    continue;
                }
                if (task.retention.snapshotExpiry(part.kind(), features::lastEventTime) <= task.now.clock()) {
                    writer.write(
                            new RedisWrite.OfExpiredSnapshot(stored.entity(), features.lastEventTime()), outcome -> {});
                    continue;
                }
                if (!part.kind().equals(EntityKind.USER)) {
                    writeSnapshot(features);
                    continue;
                }
                if (!sharedOwners.contains(
                        RedisKeys.EventSetKey.ownerFor(stored.entity().id()))) {
                    writeEventSetsOf(stored.entity().id());
                }
                round.add(features);
                if (round.size() == ENTITIES_PER_ROUND) {
                    writeSnapshotsAfterSets(round);
                }
            }
            writeSnapshotsAfterSets(round);
        }

        private boolean isDue(String id) {
            return changedIds == null || changedIds.contains(id);
        }

        private void writeProfiles() {
            Consumer<WriteOutcome> counter =
                    tally.counterOf(part.kind().equals(EntityKind.USER) ? RedisKeyKind.USERS : RedisKeyKind.ITEMS);
            ResolvedProfile.allIn(bucket.ledger(), part.profileType()).forEachRemaining(profile -> {
                if (isDue(profile.mutation().identity())) {
                    writer.write(profile.toWrite(), counter);
                }
            });
        }

        private void findSharedOwners() {
            bucket.state().entities(EntityKind.USER).forEachRemaining(user -> {
                if (RedisKeys.EventSetKey.isAmbiguous(user.entity().id())) {
                    sharedOwners.add(
                            RedisKeys.EventSetKey.ownerFor(user.entity().id()));
                }
            });
        }

        private void writeEventSetsOf(String owner) {
            Consumer<WriteOutcome> counter = tally.counterOf(RedisKeyKind.EVENT_SETS);
            Iterator<EventSetMember> members = membersOf(owner);
            Map<String, List<EventSetMember>> bySet = new HashMap<>();
            for (int taken = 0; taken < MAX_MEMBERS_IN_MEMORY && members.hasNext(); taken++) {
                EventSetMember member = members.next();
                bySet.computeIfAbsent(member.key(), key -> new ArrayList<>()).add(member);
            }
            if (members.hasNext()) {
                sets.groupBySet(membersOf(owner)).forEachRemaining(set -> writer.writeEventSet(set, counter));
            } else {
                bySet.values().forEach(set -> writer.writeEventSet(set.iterator(), counter));
            }
        }

        private Iterator<EventSetMember> membersOf(String owner) {
            return PeekingIterator.mapping(
                    bucket.state().eventSetMembersOf(owner), member -> task.retention.served(member, task.now.clock()));
        }

        /** Other jobs take a user's current snapshot as a sign that the user's event sets have been written. */
        private void writeSnapshotsAfterSets(List<EntityFeatureState> users) {
            writer.flush();
            users.forEach(this::writeSnapshot);
            users.clear();
        }

        private void writeSnapshot(EntityFeatureState features) {
            Snapshot snapshot = features.snapshot(task.now, task.tiling, Lookahead.BATCH);
            TileBoundaries tiles = snapshot.tiles();
            hasExpiringTiles |= tiles != null && tiles.canExpire();
            writer.writeSnapshot(snapshot, tally.counterOf(RedisKeyKind.SNAPSHOTS));
        }
    }
}
