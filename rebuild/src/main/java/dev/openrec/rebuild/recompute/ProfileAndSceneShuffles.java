package dev.openrec.rebuild.recompute;

import static org.apache.spark.sql.functions.col;

import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.serving.ImportUndoTombstones;
import dev.openrec.core.serving.NewItemsRule;
import dev.openrec.core.serving.RedisKeys;
import dev.openrec.history.files.PeekingIterator;
import dev.openrec.rebuild.resolve.LedgerDataset;
import dev.openrec.rebuild.resolve.LedgerRow;
import dev.openrec.rebuild.spark.BatchSparkSession;
import dev.openrec.rebuild.spark.SparkInternalRow;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** Shuffles the ledger's user and item rows by identity, to give profiles, and by scene, to give {@code new:} sets. */
final class ProfileAndSceneShuffles {
    private static final String IN_SCENE = "inScene";
    private static final String STILL_THERE = "stillThere";
    private static final StructType BY_SCENE =
            LedgerRow.SCHEMA.add(IN_SCENE, DataTypes.StringType).add(STILL_THERE, DataTypes.BooleanType);

    /** An item that has been in more scenes is split into several parts, so that its scenes need not fit in memory. */
    private static final int MAX_SCENES_IN_A_PART = 1000;

    private record ItemInScene(String scene, LedgerRow item) {}

    record ProfilePart(LedgerRow winner, Set<String> formerScenes, List<Long> withdrawn, boolean firstPart) {}

    private ProfileAndSceneShuffles() {}

    static JavaRDD<ResolvedProfile> profiles(LedgerDataset ledger, EntityType type, BatchRedisKeyFilter filter) {
        return parts(ledger, type)
                .filter(part -> filter.accepts(
                        RedisKeys.profile(type, part.winner().mutation().identity()), null))
                .map(part -> new ResolvedProfile(part.winner().parsed(), part.formerScenes(), part.withdrawn()));
    }

    static JavaRDD<NewestItemsOfScene> scenes(LedgerDataset ledger, BatchRedisKeyFilter filter) {
        JavaRDD<SparkInternalRow> items = parts(ledger, EntityType.ITEM).flatMap(item -> rowForEachScene(item, filter));
        BatchSparkSession cluster = ledger.cluster();
        return cluster.repartitionAndSort(
                        cluster.frameOf(items, BY_SCENE),
                        col(IN_SCENE),
                        col(STILL_THERE).desc(),
                        col(LedgerRow.PUB_TIME).desc(),
                        col(LedgerRow.IDENTITY).desc())
                .map(row -> new ItemInScene(row.getString(LedgerRow.SCHEMA.size()), LedgerRow.from(row)))
                .mapPartitions(sorted ->
                        PeekingIterator.groupAdjacent(sorted, ItemInScene::scene, ProfileAndSceneShuffles::sceneOf));
    }

    private static NewestItemsOfScene sceneOf(PeekingIterator<ItemInScene> rows) {
        return new NewestItemsOfScene(
                rows.peek().scene(), PeekingIterator.mapping(rows, row -> new NewestItemsOfScene.Item(row.item())));
    }

    private static JavaRDD<ProfilePart> parts(LedgerDataset ledger, EntityType type) {
        Column winnerFirst = col(LedgerRow.WON).desc();
        return ledger.cluster()
                .repartitionAndSort(ledger.rowsOf(type), col(LedgerRow.IDENTITY), winnerFirst)
                .mapPartitions(sorted -> PeekingIterator.groupAdjacent(
                        PeekingIterator.mapping(sorted, LedgerRow::from),
                        row -> row.mutation().identity(),
                        ProfileAndSceneShuffles::partsOf))
                .flatMap(parts -> parts);
    }

    /** Takes the rows of one identity, with the winner first. */
    static Iterator<ProfilePart> partsOf(PeekingIterator<LedgerRow> rows) {
        LedgerRow winner = rows.peek();
        return PeekingIterator.generate(() -> rows.hasNext() ? nextPart(winner, rows) : null);
    }

    private static ProfilePart nextPart(LedgerRow winner, PeekingIterator<LedgerRow> rows) {
        boolean firstPart = rows.peek().won();
        Set<String> scenes = new HashSet<>();
        List<Long> withdrawn = List.of();
        while (rows.hasNext() && scenes.size() < MAX_SCENES_IN_A_PART) {
            LedgerRow row = rows.next();
            Stream.ofNullable(((Mutation.OfProfile) row.mutation()).scene()).forEach(scenes::add);
            if (ImportUndoTombstones.isWithdrawal(row.mutation().version())) {
                withdrawn =
                        ImportUndoTombstones.union(withdrawn, ImportUndoTombstones.withdrawnOccurredAt(row.parsed()));
            }
        }
        scenes.remove(NewItemsRule.sceneOf((Mutation.OfProfile) winner.mutation()));
        return new ProfilePart(winner, scenes, withdrawn, firstPart);
    }

    private static Iterator<SparkInternalRow> rowForEachScene(ProfilePart item, BatchRedisKeyFilter filter) {
        String current = NewItemsRule.sceneOf((Mutation.OfProfile) item.winner().mutation());
        return Stream.concat(Stream.ofNullable(item.firstPart() ? current : null), item.formerScenes().stream())
                .filter(scene -> filter.accepts(RedisKeys.newItems(scene), null))
                .map(scene -> item.winner().toRow(scene, scene.equals(current)))
                .iterator();
    }
}
