package dev.openrec.rebuild.resolve;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.not;

import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.KafkaTimestampAndOffset;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.message.MutationVersion;
import dev.openrec.core.serving.HBaseEntityRow;
import dev.openrec.core.serving.MutationFootprint;
import dev.openrec.rebuild.spark.SparkInternalRow;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * One row of the ledger: an identity's winner, or a loser that is kept because it may affect keys that the winner does
 * not.
 *
 * @param tied whether this winner beat a different mutation only by the hash of its content
 * @param message the history line
 */
public record LedgerRow(Mutation mutation, boolean won, boolean tied, byte[] message) {
    public static final String ENTITY_TYPE = "entityType";
    public static final String IDENTITY = "identity";
    public static final String WON = "won";
    static final String OCCURRED_AT = "occurredAt";
    static final String BUSINESS_TIME = "businessTime";
    static final String DELETED = "deleted";
    static final String DIGEST = "digest";
    public static final String EVENT = "event";
    public static final String SCENE = "scene";
    public static final String PUB_TIME = "pubTime";
    public static final String MESSAGE = "message";
    static final String TIED = "tied";
    static final String KAFKA_TIMESTAMP = "kafkaTimestamp";
    static final String KAFKA_OFFSET = "kafkaOffset";

    public static final StructType SCHEMA = new StructType()
            .add(ENTITY_TYPE, DataTypes.StringType)
            .add(IDENTITY, DataTypes.StringType)
            .add(WON, DataTypes.BooleanType)
            .add(OCCURRED_AT, DataTypes.LongType)
            .add(DELETED, DataTypes.BooleanType)
            .add(BUSINESS_TIME, DataTypes.LongType)
            .add(DIGEST, DataTypes.LongType)
            .add(EVENT, EventStructCodec.SCHEMA)
            .add(SCENE, DataTypes.StringType)
            .add(PUB_TIME, DataTypes.DoubleType)
            .add(MESSAGE, DataTypes.BinaryType)
            .add(TIED, DataTypes.BooleanType)
            .add(KAFKA_TIMESTAMP, DataTypes.LongType)
            .add(KAFKA_OFFSET, DataTypes.LongType);

    static final int IDENTITY_AT = SCHEMA.fieldIndex(IDENTITY);
    static final int WON_AT = SCHEMA.fieldIndex(WON);
    static final int TIED_AT = SCHEMA.fieldIndex(TIED);

    public static Column isLive() {
        return col(WON).and(not(col(DELETED)));
    }

    /** Returns the row of a message that has yet to be compared with the other mutations of its identity. */
    static LedgerRow unresolved(Message message) {
        return new LedgerRow(message.mutation(), false, false, message.line());
    }

    /** The result shares no memory with the row, which Spark may reuse. */
    public static LedgerRow from(SparkInternalRow row) {
        EntityType type = EntityType.fromLabel(row.getString(0)).orElseThrow();
        Mutation mutation = type == EntityType.EVENT
                ? new Mutation.OfEvent(row.getString(1), versionOf(row), EventStructCodec.from(row, 7))
                : new Mutation.OfProfile(
                        type, row.getString(1), versionOf(row), row.getStringOrNull(8), row.getDouble(9));
        return new LedgerRow(mutation, row.getBoolean(WON_AT), row.getBoolean(TIED_AT), row.getBinary(10));
    }

    static MutationVersion versionOf(SparkInternalRow row) {
        KafkaTimestampAndOffset position = new KafkaTimestampAndOffset(row.getLong(12), row.getLong(13));
        return new MutationVersion(row.getLong(3), row.getBoolean(4), position, row.getLong(5), row.getLong(6));
    }

    static boolean haveSameIdentity(SparkInternalRow first, SparkInternalRow second) {
        return first.hasSameString(second, IDENTITY_AT) && first.hasSameString(second, 0);
    }

    /** Returns a row of {@link #SCHEMA}, followed by any further columns. */
    public SparkInternalRow toRow(Object... more) {
        MutationVersion version = mutation.version();
        @Nullable
        Object[] own = {
            mutation.type().toString(),
            mutation.identity(),
            won,
            version.occurredAt(),
            version.deleted(),
            version.businessTime(),
            version.digest(),
            mutation instanceof Mutation.OfEvent of ? EventStructCodec.toRow(of.event()) : null,
            mutation instanceof Mutation.OfProfile of ? of.scene() : null,
            mutation instanceof Mutation.OfProfile of ? (Object) of.pubTime() : null,
            message,
            tied,
            version.position().timestampMillis(),
            version.position().offset()
        };
        return SparkInternalRow.of(more.length == 0 ? own : ArrayUtils.addAll(own, more));
    }

    public Message parsed() {
        return Message.parseValidated(message, mutation.type());
    }

    /** Returns whether another mutation of this identity affects the same entities, set members and HBase row. */
    boolean affectsSameKeysAs(LedgerRow other) {
        return MutationFootprint.areSame(mutation, other.mutation)
                && (HBaseEntityRow.hasOneKey(mutation)
                        || HBaseEntityRow.keyOf(parsed()).equals(HBaseEntityRow.keyOf(other.parsed())));
    }
}
