package dev.openrec.rebuild;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.concat;
import static org.apache.spark.sql.functions.substring;
import static org.apache.spark.sql.functions.xxhash64;

import dev.openrec.core.feature.Entity;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Event;
import dev.openrec.core.serving.Keys;
import dev.openrec.core.serving.SetMember;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Entities' activities and users' event sets, from the ledger. */
final class EventRows {
    /** The event is null where a tombstone or loser only names the entity. */
    private static final StructType BY_ENTITY = new StructType()
            .add("kind", DataTypes.StringType)
            .add("id", DataTypes.StringType)
            .add(LedgerRow.EVENT, EventColumns.SCHEMA);

    private static final StructType SET_MEMBERS = new StructType()
            .add("userId", DataTypes.StringType)
            .add("key", DataTypes.StringType)
            .add("member", DataTypes.StringType)
            .add("score", DataTypes.LongType);

    private EventRows() {}

    static JavaRDD<Activity> activities(Ledger ledger, Selection selection) {
        Dataset<Row> byEntity = events(ledger)
                .flatMap((FlatMapFunction<Row, Row>) row -> forEachEntity(row, selection), Encoders.row(BY_ENTITY));
        return ledger.cluster()
                .grouped(
                        byEntity,
                        concat(substring(col("kind"), 1, 1), col("id")),
                        col(LedgerRow.EVENT).getField(EventColumns.TIME).desc())
                .javaRDD()
                .mapPartitions(sorted -> Cursor.runs(sorted, EventRows::entityOf, EventRows::activity));
    }

    static JavaRDD<Iterator<SetMember>> sets(Ledger ledger, Selection selection) {
        Dataset<Row> mentions = events(ledger)
                .flatMap((FlatMapFunction<Row, Row>) row -> membersOf(row, selection), Encoders.row(SET_MEMBERS));
        return ledger.cluster()
                .grouped(mentions, xxhash64(col("key")), col("key"), col("member"))
                .javaRDD()
                .mapPartitions(sorted -> Cursor.runs(
                        Cursor.mapping(
                                sorted,
                                row -> new SetMember(
                                        row.getString(0), row.getString(1), row.getString(2), (Long) row.get(3))),
                        SetMember::key,
                        set -> Cursor.runs(set, SetMember::member, EventRows::merged)));
    }

    private static Dataset<Row> events(Ledger ledger) {
        return ledger.of(EntityType.EVENT).select(LedgerRow.isLive(), col(LedgerRow.EVENT));
    }

    private static Iterator<Row> forEachEntity(Row liveAndEvent, Selection selection) {
        Row event = liveAndEvent.getStruct(1);
        List<Row> rows = new ArrayList<>(3);
        for (Entity entity : Entity.namedBy(EventColumns.fromRow(event))) {
            if (selection.takes(Keys.snapshot(entity), entity)) {
                rows.add(RowFactory.create(
                        entity.kind().toString(), entity.id(), liveAndEvent.getBoolean(0) ? event : null));
            }
        }
        return rows.iterator();
    }

    private static Entity entityOf(Row row) {
        return new Entity(EntityKind.labelled(row.getString(0)), row.getString(1));
    }

    /** Rows without an event sort last. */
    private static Activity activity(Cursor<Row> rows) {
        return new Activity(entityOf(rows.peek()), new Cursor<>() {
            @Override
            protected @Nullable Event advance() {
                Row row = rows.nextIf(next -> !next.isNullAt(2));
                return row == null ? null : EventColumns.fromRow(row.getStruct(2));
            }
        });
    }

    private static Iterator<Row> membersOf(Row liveAndEvent, Selection selection) {
        Event event = EventColumns.fromRow(liveAndEvent.getStruct(1));
        return (liveAndEvent.getBoolean(0) ? SetMember.supportedBy(event) : SetMember.namedBy(event))
                .stream()
                        .filter(m -> selection.takes(m.key(), new Entity(EntityKind.USER, m.userId())))
                        .map(m -> RowFactory.create(m.userId(), m.key(), m.member(), m.score()))
                        .iterator();
    }

    private static SetMember merged(Cursor<SetMember> mentions) {
        SetMember merged = mentions.next();
        while (mentions.hasNext()) {
            merged = merged.merge(mentions.next());
        }
        return merged;
    }
}
