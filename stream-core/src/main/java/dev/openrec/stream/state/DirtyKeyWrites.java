package dev.openrec.stream.state;

import dev.openrec.core.feature.AsOf;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.serving.RedisWrite;
import dev.openrec.core.snapshot.Snapshot;
import dev.openrec.core.snapshot.TileBoundaries;
import dev.openrec.core.snapshot.TilingPolicy;
import dev.openrec.core.state.EntityFeatureState;
import java.util.List;

/**
 * What Redis must hold for an entity, a set member or a pair.
 *
 * @param expires whether it is a snapshot whose tiles must be made again
 */
public record DirtyKeyWrites(List<RedisWrite> writes, boolean expires) {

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
}
