package dev.openrec.rebuild;

import static java.util.Objects.requireNonNull;
import static org.apache.spark.sql.functions.col;

import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.serving.Keys;
import dev.openrec.core.serving.NewItems;
import dev.openrec.core.serving.Withdrawal;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Users, items and {@code new:} sets, from the ledger. */
final class ProfileRows {
    private static final String IN_SCENE = "inScene";
    private static final String STILL_THERE = "stillThere";
    private static final StructType BY_SCENE =
            LedgerRow.SCHEMA.add(IN_SCENE, DataTypes.StringType).add(STILL_THERE, DataTypes.BooleanType);

    private record Mention(String scene, LedgerRow item) {}

    /** An item that has named more scenes is resolved in several parts, so that they are never all in memory. */
    private static final int MAX_SCENES_IN_A_PART = 1000;

    private record Resolved(LedgerRow winner, Set<String> scenesLeft, List<Long> withdrawn, boolean firstPart) {}

    private ProfileRows() {}

    static JavaRDD<Profile> profiles(Ledger ledger, EntityType type, Selection selection) {
        return resolved(ledger, type)
                .filter(profile -> selection.takes(
                        Keys.profile(type, profile.winner().mutation().identity()), null))
                .map(profile -> new Profile(profile.winner().parsed(), profile.scenesLeft(), profile.withdrawn()));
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

    private static JavaRDD<Resolved> resolved(Ledger ledger, EntityType type) {
        return Cluster.rowsOf(ledger.cluster()
                        .grouped(
                                ledger.of(type),
                                col(LedgerRow.IDENTITY),
                                col(LedgerRow.WON).desc()))
                .mapPartitions(sorted -> resolve(Cursor.mapping(sorted, LedgerRow::from)));
    }

    /** Each identity's winner comes just before its losers. */
    private static Iterator<Resolved> resolve(Cursor<LedgerRow> rows) {
        return new Cursor<>() {
            private @Nullable LedgerRow winner;

            @Override
            protected @Nullable Resolved advance() {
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
                    if (Withdrawal.isWithdrawal(row.mutation().version())) {
                        withdrawn = Withdrawal.union(withdrawn, Withdrawal.withdrawnOccurredAt(row.parsed()));
                    }
                }
                scenes.remove(NewItems.sceneOf((Mutation.OfProfile) won.mutation()));
                return new Resolved(won, scenes, withdrawn, first.won());
            }
        };
    }

    private static Iterator<InternalRow> mentionsOf(Resolved item, Selection selection) {
        String present = NewItems.sceneOf((Mutation.OfProfile) item.winner().mutation());
        return Stream.concat(Stream.ofNullable(item.firstPart() ? present : null), item.scenesLeft().stream())
                .filter(scene -> selection.takes(Keys.newItems(scene), null))
                .map(scene -> item.winner().toRow(UTF8String.fromString(scene), scene.equals(present)))
                .iterator();
    }
}
