package dev.openrec.core.store;

import dev.openrec.core.feature.AsOfTime;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.feature.Lookahead;
import dev.openrec.core.feature.ResultTimeline;
import dev.openrec.core.retention.Retention;
import dev.openrec.core.serving.RedisWrite;
import dev.openrec.core.snapshot.Snapshot;
import dev.openrec.core.snapshot.TileBoundaries;
import dev.openrec.core.snapshot.TilingPolicy;
import dev.openrec.core.state.EntityFeatureState;
import java.time.Duration;
import java.util.List;

/**
 * The Redis writes that bring a snapshot or some set members up to date.
 *
 * @param renewalTime the epoch second at which a snapshot must be written again or deleted although its entity has no new event, or {@link #NEVER}
 */
public record DirtyKeyWrites(List<RedisWrite> writes, long renewalTime) {
    public static final long NEVER = ResultTimeline.FOREVER;

    /**
     * How often a snapshot with expiring tiles is written again. The interval suits the shortest tile lifetime, because
     * a batch job may have replaced the stream's snapshot with one whose tiles expire sooner.
     */
    public static final Duration TILE_RENEWAL_INTERVAL = TilingPolicy.MIN_TILE_LIFETIME.dividedBy(2);

    /** The least time between two writes of a large snapshot. With a flush timer's delay, a change shows within five seconds. */
    public static final Duration LARGE_SNAPSHOT_INTERVAL = Duration.ofSeconds(3);

    public static DirtyKeyWrites of(
            DirtyKey dirtyKey,
            StateStore store,
            Catalog catalog,
            AsOfTime now,
            TilingPolicy tiling,
            Retention retention) {
        long clock = now.asOfTimeFor(0);
        if (dirtyKey instanceof DirtyKey.OfUserItem userItem) {
            return new DirtyKeyWrites(
                    new UserItemRecord(store, userItem.key(), userItem.record()).writes(retention, clock), NEVER);
        }
        if (dirtyKey instanceof DirtyKey.OfMember member) {
            Long score = new UserItemRecordCache(store)
                    .member(member.setKey(), member.member())
                    .score();
            return new DirtyKeyWrites(
                    List.of(new RedisWrite.OfMember(
                            member.setKey(), member.member(), retention.servedScore(member.setKey(), score, clock))),
                    NEVER);
        }
        EntityRef entity = ((DirtyKey.OfEntity) dirtyKey).entity();
        EntityFeatureState features = EntityFeatureState.open(catalog, entity, new StoredEntityCells(store, entity));
        long expiry = retention.snapshotExpiry(entity.kind(), features::lastEventTime);
        if (expiry <= clock) {
            return new DirtyKeyWrites(
                    List.of(new RedisWrite.OfExpiredSnapshot(entity, features.lastEventTime())), NEVER);
        }
        Snapshot snapshot = features.snapshot(now, tiling, Lookahead.STREAM);
        RedisWrite.OfSnapshot write = new RedisWrite.OfSnapshot(snapshot);
        long renewalTime = snapshot.compact().renewalTime();
        TileBoundaries tiles = snapshot.tiles();
        if (tiles != null && tiles.canExpire()) {
            renewalTime = Math.min(renewalTime, clock + TILE_RENEWAL_INTERVAL.toSeconds());
        }
        if (write.isLarge()) {
            renewalTime = Math.max(renewalTime, clock + LARGE_SNAPSHOT_INTERVAL.toSeconds());
        }
        return new DirtyKeyWrites(List.of(write), Math.min(renewalTime, expiry));
    }
}
