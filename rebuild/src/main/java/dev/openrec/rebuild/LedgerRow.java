package dev.openrec.rebuild;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.not;

import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.message.Version;
import dev.openrec.core.serving.EntityRow;
import dev.openrec.core.serving.Names;
import java.util.Arrays;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * One row of a generation's table of mutations: a winner, or a loser that names something its winner does not.
 *
 * @param tied whether only a hash set this winner above a different version
 * @param message the history line
 */
record LedgerRow(Mutation mutation, boolean won, boolean tied, byte[] message) {
    static final String ENTITY_TYPE = "entityType";
    static final String IDENTITY = "identity";
    static final String WON = "won";
    static final String DELETED = "deleted";
    static final String DIGEST = "digest";
    static final String EVENT = "event";
    static final String SCENE = "scene";
    static final String PUB_TIME = "pubTime";
    static final String MESSAGE = "message";
    static final String TIED = "tied";

    static final StructType SCHEMA = new StructType()
            .add(ENTITY_TYPE, DataTypes.StringType)
            .add(IDENTITY, DataTypes.StringType)
            .add(WON, DataTypes.BooleanType)
            .add("occurredAt", DataTypes.LongType)
            .add(DELETED, DataTypes.BooleanType)
            .add("businessTime", DataTypes.LongType)
            .add(DIGEST, DataTypes.LongType)
            .add(EVENT, EventColumns.SCHEMA)
            .add(SCENE, DataTypes.StringType)
            .add(PUB_TIME, DataTypes.DoubleType)
            .add(MESSAGE, DataTypes.BinaryType)
            .add(TIED, DataTypes.BooleanType);

    static Column isLive() {
        return col(WON).and(not(col(DELETED)));
    }

    static LedgerRow fromRow(Row row) {
        EntityType type = EntityType.labelled(row.getString(0)).orElseThrow();
        Version version = new Version(row.getLong(3), row.getBoolean(4), row.getLong(5), row.getLong(6));
        Mutation mutation = type == EntityType.EVENT
                ? new Mutation.OfEvent(row.getString(1), version, EventColumns.fromRow(row.getStruct(7)))
                : new Mutation.OfProfile(type, row.getString(1), version, row.getString(8), row.getDouble(9));
        return new LedgerRow(mutation, row.getBoolean(2), row.getBoolean(11), (byte[]) row.get(10));
    }

    /** With any further columns at the end. */
    Row toRow(Object... more) {
        Version version = mutation.version();
        @Nullable
        Object[] own = {
            mutation.type().toString(),
            mutation.identity(),
            won,
            version.occurredAt(),
            version.deleted(),
            version.businessTime(),
            version.digest(),
            mutation instanceof Mutation.OfEvent of ? EventColumns.toRow(of.event()) : null,
            mutation instanceof Mutation.OfProfile of ? of.scene() : null,
            mutation instanceof Mutation.OfProfile of ? (Object) of.pubTime() : null,
            message,
            tied
        };
        @Nullable Object[] all = Arrays.copyOf(own, own.length + more.length);
        System.arraycopy(more, 0, all, own.length, more.length);
        return RowFactory.create(all);
    }

    Message parsed() {
        return Message.parseAgain(message, mutation.type());
    }

    /** Whether the other mutation of this identity names the same entities, set members and HBase row. */
    boolean namesTheSameAs(LedgerRow other) {
        return Names.areSame(mutation, other.mutation)
                && (EntityRow.hasOneKey(mutation) || EntityRow.keyOf(parsed()).equals(EntityRow.keyOf(other.parsed())));
    }

    LedgerRow as(boolean winner, boolean tiedWithAnother) {
        return new LedgerRow(mutation, winner, tiedWithAnother, message);
    }

    boolean hasIdentityOf(LedgerRow other) {
        return mutation.type() == other.mutation.type() && mutation.identity().equals(other.mutation.identity());
    }
}
