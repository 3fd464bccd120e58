package dev.openrec.core.store;

import dev.openrec.core.feature.AsOfTime;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.serving.RedisWrite;
import dev.openrec.core.snapshot.Snapshot;
import dev.openrec.core.snapshot.TileBoundaries;
import dev.openrec.core.snapshot.TilingPolicy;
import dev.openrec.core.state.EntityFeatureState;
import java.util.List;

/**
 * The Redis writes that bring a snapshot or some set members up to date.
 *
 * @param expires whether the writes are a snapshot with tiles that expire, and so must be renewed
 */
public record DirtyKeyWrites(List<RedisWrite> writes, boolean expires) {

    public static DirtyKeyWrites of(
            DirtyKey dirtyKey, StateStore store, Catalog catalog, AsOfTime now, TilingPolicy tiling) {
        if (dirtyKey instanceof DirtyKey.OfUserItem userItem) {
            return new DirtyKeyWrites(
                    new UserItemRecord(store, userItem.key(), userItem.record()).writes(), /* expires= */ false);
        }
        if (dirtyKey instanceof DirtyKey.OfMember member) {
            Long score = new UserItemRecordCache(store)
                    .member(member.setKey(), member.member())
                    .score();
            return new DirtyKeyWrites(
                    List.of(new RedisWrite.OfMember(member.setKey(), member.member(), score)), /* expires= */ false);
        }
        EntityRef entity = ((DirtyKey.OfEntity) dirtyKey).entity();
        Snapshot snapshot = EntityFeatureState.open(catalog, entity, new StoredEntityCells(store, entity))
                .snapshot(now, tiling);
        TileBoundaries tiles = snapshot.tiles();
        return new DirtyKeyWrites(List.of(new RedisWrite.OfSnapshot(snapshot)), tiles != null && tiles.canExpire());
    }
}
