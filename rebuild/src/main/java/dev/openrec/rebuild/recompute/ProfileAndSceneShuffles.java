package dev.openrec.rebuild.recompute;

import static java.util.Objects.requireNonNull;
import static org.apache.spark.sql.functions.col;

import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.serving.ImportUndoTombstones;
import dev.openrec.core.serving.NewItemsRule;
import dev.openrec.core.serving.RedisKeys;
import dev.openrec.rebuild.resolve.LedgerDataset;
import dev.openrec.rebuild.resolve.LedgerRow;
import dev.openrec.rebuild.spark.PeekingIterator;
import dev.openrec.rebuild.spark.SparkCluster;
import dev.openrec.rebuild.spark.SparkRow;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Users, items and {@code new:} sets, from the ledger. */
final class ProfileAndSceneShuffles {
    private static final String IN_SCENE = "inScene";
    private static final String STILL_THERE = "stillThere";
    private static final StructType BY_SCENE =
            LedgerRow.SCHEMA.add(IN_SCENE, DataTypes.StringType).add(STILL_THERE, DataTypes.BooleanType);

    private record ItemInScene(String scene, LedgerRow item) {}

    /** An item that has named more scenes is resolved in several parts, so that they are never all in memory. */
    private static final int MAX_SCENES_IN_A_PART = 1000;

    private record ProfilePart(LedgerRow winner, Set<String> scenesLeft, List<Long> withdrawn, boolean firstPart) {}

    private ProfileAndSceneShuffles() {}

    static JavaRDD<ResolvedProfile> profiles(LedgerDataset ledger, EntityType type, ServedKeyFilter keyFilter) {
        return resolved(ledger, type)
                .filter(profile -> keyFilter.accepts(
                        RedisKeys.profile(type, profile.winner().mutation().identity()), null))
                .map(profile ->
                        new ResolvedProfile(profile.winner().parsed(), profile.scenesLeft(), profile.withdrawn()));
    }

    static JavaRDD<SceneItems> scenes(LedgerDataset ledger, ServedKeyFilter keyFilter) {
        JavaRDD<SparkRow> mentions = resolved(ledger, EntityType.ITEM).flatMap(item -> mentionsOf(item, keyFilter));
        SparkCluster cluster = ledger.cluster();
        return SparkCluster.rowsOf(cluster.repartitionAndSort(
                        cluster.frameOf(mentions, BY_SCENE),
                        col(IN_SCENE),
                        col(STILL_THERE).desc(),
                        col(LedgerRow.PUB_TIME).desc(),
                        col(LedgerRow.IDENTITY).desc()))
                .map(row -> new ItemInScene(row.getString(LedgerRow.SCHEMA.size()), LedgerRow.from(row)))
                .mapPartitions(sorted -> PeekingIterator.groupAdjacent(
                        sorted,
                        ItemInScene::scene,
                        rows -> new SceneItems(
                                rows.peek().scene(),
                                PeekingIterator.mapping(rows, row -> new SceneItems.Item(row.item())))));
    }

    private static JavaRDD<ProfilePart> resolved(LedgerDataset ledger, EntityType type) {
        return SparkCluster.rowsOf(ledger.cluster()
                        .repartitionAndSort(
                                ledger.rowsOf(type),
                                col(LedgerRow.IDENTITY),
                                col(LedgerRow.WON).desc()))
                .mapPartitions(sorted -> resolve(PeekingIterator.mapping(sorted, LedgerRow::from)));
    }

    /** Each identity's winner comes just before its losers. */
    private static Iterator<ProfilePart> resolve(PeekingIterator<LedgerRow> rows) {
        return new PeekingIterator<>() {
            private @Nullable LedgerRow winner;

            @Override
            protected @Nullable ProfilePart computeNext() {
                if (!rows.hasNext()) {
                    return null;
                }
                LedgerRow first = rows.next();
                LedgerRow won = first.won() ? first : requireNonNull(winner);
                winner = won;
                Set<String> scenes = new HashSet<>();
                List<Long> withdrawn = List.of();
                for (LedgerRow row = first;
                        row != null;
                        row = rows.nextIf(next -> !next.won() && scenes.size() < MAX_SCENES_IN_A_PART)) {
                    Stream.ofNullable(((Mutation.OfProfile) row.mutation()).scene())
                            .forEach(scenes::add);
                    if (ImportUndoTombstones.isWithdrawal(row.mutation().version())) {
                        withdrawn = ImportUndoTombstones.union(
                                withdrawn, ImportUndoTombstones.withdrawnOccurredAt(row.parsed()));
                    }
                }
                scenes.remove(NewItemsRule.sceneOf((Mutation.OfProfile) won.mutation()));
                return new ProfilePart(won, scenes, withdrawn, first.won());
            }
        };
    }

    private static Iterator<SparkRow> mentionsOf(ProfilePart item, ServedKeyFilter keyFilter) {
        String present = NewItemsRule.sceneOf((Mutation.OfProfile) item.winner().mutation());
        return Stream.concat(Stream.ofNullable(item.firstPart() ? present : null), item.scenesLeft().stream())
                .filter(scene -> keyFilter.accepts(RedisKeys.newItems(scene), null))
                .map(scene -> item.winner().toRow(scene, scene.equals(present)))
                .iterator();
    }
}
