package dev.openrec.stream.records;

import dev.openrec.core.feature.AsOf;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.serving.Write;
import dev.openrec.core.snapshot.Snapshot;
import dev.openrec.core.snapshot.Tiles;
import dev.openrec.core.snapshot.Tiling;
import dev.openrec.core.state.ActivityState;
import java.time.Duration;
import java.util.List;

/**
 * What Redis must hold for an entity, a set member or a pair.
 *
 * @param expires whether it is a snapshot whose tiles must be made again
 */
public record Serving(List<Write> writes, boolean expires) {
    /** Every tile gets the shortest life's pace, since a batch job may have put such a one in place of a longer-lived. */
    public static final Duration RENEW_TILES = Tiling.SHORTEST_LIFE.dividedBy(2);

    /** Between two of a large snapshot. With the wait for a flush before and after, a change shows within five seconds. */
    public static final Duration REST = Duration.ofSeconds(3);

    /** Single seconds within the default budget stay below this, and so stay fresh within a second. */
    private static final int LARGE_BYTES = 1 << 20;

    public static Serving of(Target target, Records store, Catalog catalog, AsOf now, Tiling tiling) {
        if (target instanceof Target.OfPair pair) {
            return new Serving(new Pair(store, pair.key(), pair.record()).writes(), false);
        }
        if (target instanceof Target.OfMember of) {
            Long score = new Pairs(store).member(of.setKey(), of.member()).score();
            return new Serving(List.of(new Write.OfMember(of.setKey(), of.member(), score)), false);
        }
        Entity entity = ((Target.OfEntity) target).entity();
        Snapshot snapshot = new ActivityState(catalog, entity, new OwnerCells(store, entity)).snapshot(now, tiling);
        Tiles tiles = snapshot.tiles();
        return new Serving(
                List.of(new Write.OfSnapshot(entity, snapshot.json(), tiles != null)), tiles != null && tiles.expire());
    }

    public static boolean isLarge(Write.OfSnapshot snapshot) {
        return snapshot.tiled() || snapshot.json().length >= LARGE_BYTES;
    }
}
