package dev.openrec.stream.state;

import dev.openrec.core.feature.AsOf;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.serving.RedisWrite;
import dev.openrec.core.snapshot.Snapshot;
import dev.openrec.core.snapshot.TileBoundaries;
import dev.openrec.core.snapshot.TilingPolicy;
import dev.openrec.core.state.EntityFeatureState;
import java.time.Duration;
import java.util.List;

/**
 * What Redis must hold for an entity, a set member or a pair.
 *
 * @param expires whether it is a snapshot whose tiles must be made again
 */
public record DirtyKeyWrites(List<RedisWrite> writes, boolean expires) {
    /** Every tile gets the shortest life's pace, since a batch job may have put such a one in place of a longer-lived. */
    public static final Duration RENEW_TILES = TilingPolicy.MIN_TILE_LIFETIME.dividedBy(2);

    /** Between two of a large snapshot. With the wait for a flush before and after, a change shows within five seconds. */
    public static final Duration REST = Duration.ofSeconds(3);

    /** Single seconds within the default budget stay below this, and so stay fresh within a second. */
    private static final int LARGE_BYTES = 1 << 20;

    public static DirtyKeyWrites of(
            DirtyKey dirtyKey, StateStore store, Catalog catalog, AsOf now, TilingPolicy tiling) {
        if (dirtyKey instanceof DirtyKey.OfUserItem pair) {
            return new DirtyKeyWrites(new UserItemRecord(store, pair.key(), pair.record()).writes(), false);
        }
        if (dirtyKey instanceof DirtyKey.OfMember of) {
            Long score = new UserItemRecordCache(store)
                    .member(of.setKey(), of.member())
                    .score();
            return new DirtyKeyWrites(List.of(new RedisWrite.OfMember(of.setKey(), of.member(), score)), false);
        }
        Entity entity = ((DirtyKey.OfEntity) dirtyKey).entity();
        Snapshot snapshot =
                new EntityFeatureState(catalog, entity, new StoredEntityCells(store, entity)).snapshot(now, tiling);
        TileBoundaries tiles = snapshot.tiles();
        return new DirtyKeyWrites(
                List.of(new RedisWrite.OfSnapshot(entity, snapshot.json(), tiles != null)),
                tiles != null && tiles.canExpire());
    }

    public static boolean isLarge(RedisWrite.OfSnapshot snapshot) {
        return snapshot.tiled() || snapshot.json().length >= LARGE_BYTES;
    }
}
