package dev.openrec.flink.job;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.serving.HBaseEntityRow;
import dev.openrec.history.files.VersionedJsonDocuments;
import dev.openrec.history.folder.RejectedRecord;
import dev.openrec.stream.flush.FlushPriority;
import dev.openrec.stream.seed.StateSeedBucket;
import dev.openrec.stream.state.EventLedgerEntry;
import dev.openrec.stream.state.HBaseOutput;
import dev.openrec.stream.state.ProfileLedgerEntry;
import dev.openrec.stream.state.WinnerProvenance;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A record of Kafka, history or a seed that the source has parsed, so that later operators need not parse it again. */
public sealed interface ParsedSourceRecord {
    /** The first byte of an encoded record is its kind's index. */
    enum Kind {
        REJECTED,
        VALID,
        LOADED_WINNER,
        LOADED_STATE;
        private static final List<Kind> ALL = List.of(values());

        private ByteWriter begin(int bytes) {
            return new ByteWriter(bytes).tag(ALL.indexOf(this));
        }
    }

    /** An event's encoded {@link EventLedgerEntry} from a seed, whose entity state already includes the event. */
    record LoadedWinner(byte[] ledgerEntry, boolean waiting) implements ParsedSourceRecord {}

    /** An encoded {@link EntityStateBatch} from a seed, which is keyed by its entity. */
    record LoadedState(byte[] batch) implements ParsedSourceRecord {}

    /** A Kafka record that is not a valid message, and will be stored among the rejected records. */
    record Rejected(RejectedRecord record) implements ParsedSourceRecord {}

    /**
     * A valid message, which is keyed by its identity.
     *
     * @param ledgerEntry the encoded {@link EventLedgerEntry} or {@link ProfileLedgerEntry} that the identity would
     *     have if this were its first mutation
     * @param line the line to append to history's partition for {@code epochDay}; null if it was read from history
     * @param row null if the job does not write to HBase
     */
    record Valid(
            byte[] ledgerEntry,
            byte @Nullable [] line,
            long epochDay,
            @Nullable HBaseEntityRow row) implements ParsedSourceRecord {}

    /** {@code arrivedAt} is null for a line from history. */
    static FlinkKeyedRecord encode(
            Message message, @Nullable Instant arrivedAt, HBaseOutput hbase, FlushPriority priority) {
        Mutation mutation = message.mutation();
        WinnerProvenance provenance = WinnerProvenance.of(
                message, arrivedAt == null ? WinnerProvenance.Source.HISTORY : WinnerProvenance.Source.KAFKA, hbase);
        ByteWriter body = Kind.VALID
                .begin(256 + message.line().length)
                .sized(
                        mutation instanceof Mutation.OfEvent event
                                ? EventLedgerEntry.counted(event, provenance).record()
                                : ProfileLedgerEntry.of(message, provenance).record())
                .sized(arrivedAt == null ? null : message.line())
                .number(arrivedAt == null ? 0 : message.historyDay(arrivedAt).toEpochDay());
        if (hbase == HBaseOutput.ENABLED) {
            HBaseEntityRow row = HBaseEntityRow.of(message);
            body.text(row.key()).sized(row.json());
        }
        return new FlinkKeyedRecord(FlinkRecordKeys.of(mutation.type(), mutation.identity()), priority, body.toBytes());
    }

    static FlinkKeyedRecord encode(RejectedRecord record) {
        return new FlinkKeyedRecord(
                record.source(),
                FlushPriority.LIVE,
                Kind.REJECTED
                        .begin(256)
                        .sized(VersionedJsonDocuments.write(record))
                        .toBytes());
    }

    static FlinkKeyedRecord encode(StateSeedBucket.EventRecord loaded) {
        return new FlinkKeyedRecord(
                FlinkRecordKeys.of(EntityType.EVENT, loaded.identity()),
                FlushPriority.WITH_REPUBLISH,
                Kind.LOADED_WINNER
                        .begin(8 + loaded.record().length)
                        .sized(loaded.record())
                        .flag(loaded.waiting())
                        .toBytes());
    }

    static FlinkKeyedRecord encode(String flinkKey, EntityStateBatch loaded) {
        byte[] batch = loaded.toChange();
        return new FlinkKeyedRecord(
                flinkKey,
                FlushPriority.WITH_REPUBLISH,
                Kind.LOADED_STATE.begin(8 + batch.length).sized(batch).toBytes());
    }

    static ParsedSourceRecord decode(FlinkKeyedRecord record) throws IOException {
        ByteReader body = new ByteReader(record.body());
        return switch (Kind.ALL.get(body.tag())) {
            case REJECTED -> new Rejected(RejectedRecord.parse(body.text()));
            case VALID ->
                new Valid(
                        requireNonNull(body.sized()),
                        body.sized(),
                        body.number(),
                        body.hasMore()
                                ? new HBaseEntityRow(FlinkRecordKeys.typeIn(record.key()), body.text(), body.sized())
                                : null);
            case LOADED_WINNER -> new LoadedWinner(requireNonNull(body.sized()), body.flag());
            case LOADED_STATE -> new LoadedState(requireNonNull(body.sized()));
        };
    }
}
