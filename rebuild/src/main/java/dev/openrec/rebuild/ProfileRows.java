package dev.openrec.rebuild;

import static org.apache.spark.sql.functions.col;

import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.serving.Keys;
import dev.openrec.core.serving.NewItems;
import java.util.HashSet;
import java.util.Iterator;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/** Users, items and {@code new:} sets, from the ledger. */
final class ProfileRows {
    private static final String IN_SCENE = "inScene";
    private static final String STILL_THERE = "stillThere";
    private static final StructType BY_SCENE =
            LedgerRow.SCHEMA.add(IN_SCENE, DataTypes.StringType).add(STILL_THERE, DataTypes.BooleanType);

    private record Mention(String scene, LedgerRow item) {}

    private record Resolved(LedgerRow winner, Set<String> scenesLeft) {}

    private ProfileRows() {}

    static JavaRDD<Profile> profiles(Ledger ledger, EntityType type, Selection selection) {
        return resolved(ledger, type)
                .filter(profile -> selection.takes(
                        Keys.profile(type, profile.winner().mutation().identity()), null))
                .map(profile -> new Profile(profile.winner().parsed(), profile.scenesLeft()));
    }

    static JavaRDD<Scene> scenes(Ledger ledger, Selection selection) {
        JavaRDD<InternalRow> mentions = resolved(ledger, EntityType.ITEM).flatMap(item -> mentionsOf(item, selection));
        Cluster cluster = ledger.cluster();
        return Cluster.rowsOf(cluster.grouped(
                        cluster.frameOf(mentions, BY_SCENE),
                        col(IN_SCENE),
                        col(STILL_THERE).desc(),
                        col(LedgerRow.PUB_TIME).desc(),
                        col(LedgerRow.IDENTITY).desc()))
                .map(row -> new Mention(row.getString(LedgerRow.SCHEMA.size()), LedgerRow.from(row)))
                .mapPartitions(sorted -> Cursor.runs(
                        sorted,
                        Mention::scene,
                        rows -> new Scene(
                                rows.peek().scene(), Cursor.mapping(rows, row -> new Scene.Item(row.item())))));
    }

    /** Each identity's losers come just before its winner. */
    private static JavaRDD<Resolved> resolved(Ledger ledger, EntityType type) {
        return Cluster.rowsOf(ledger.cluster().grouped(ledger.of(type), col(LedgerRow.IDENTITY), col(LedgerRow.WON)))
                .map(LedgerRow::from)
                .mapPartitions(
                        sorted -> Cursor.runs(sorted, row -> row.mutation().identity(), ProfileRows::resolve));
    }

    private static Resolved resolve(Cursor<LedgerRow> rows) {
        Set<String> scenes = new HashSet<>();
        while (true) {
            LedgerRow row = rows.next();
            Mutation.OfProfile profile = (Mutation.OfProfile) row.mutation();
            Stream.ofNullable(profile.scene()).forEach(scenes::add);
            if (row.won()) {
                scenes.remove(NewItems.sceneOf(profile));
                return new Resolved(row, scenes);
            }
        }
    }

    private static Iterator<InternalRow> mentionsOf(Resolved item, Selection selection) {
        String present = NewItems.sceneOf((Mutation.OfProfile) item.winner().mutation());
        return Stream.concat(Stream.ofNullable(present), item.scenesLeft().stream())
                .filter(scene -> selection.takes(Keys.newItems(scene), null))
                .map(scene -> item.winner().toRow(UTF8String.fromString(scene), scene.equals(present)))
                .iterator();
    }
}
