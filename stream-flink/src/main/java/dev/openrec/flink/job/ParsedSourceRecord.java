package dev.openrec.flink.job;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.serving.HBaseEntityRow;
import dev.openrec.history.files.VersionedJsonDocuments;
import dev.openrec.history.folder.RejectedRecord;
import dev.openrec.stream.flush.FlushPriority;
import dev.openrec.stream.state.EventLedgerEntry;
import dev.openrec.stream.state.HBaseOutput;
import dev.openrec.stream.state.ProfileLedgerEntry;
import dev.openrec.stream.state.WinnerProvenance;
import java.io.IOException;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A Kafka record or history line that the source has parsed, so that later operators need not parse it again. */
public sealed interface ParsedSourceRecord {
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
        ByteWriter body = new ByteWriter(256 + message.line().length)
                .flag(true)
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
                new ByteWriter()
                        .flag(false)
                        .sized(VersionedJsonDocuments.write(record))
                        .toBytes());
    }

    static ParsedSourceRecord decode(FlinkKeyedRecord record) throws IOException {
        ByteReader body = new ByteReader(record.body());
        if (!body.flag()) {
            return new Rejected(RejectedRecord.parse(body.text()));
        }
        return new Valid(
                requireNonNull(body.sized()),
                body.sized(),
                body.number(),
                body.hasMore()
                        ? new HBaseEntityRow(FlinkRecordKeys.typeIn(record.key()), body.text(), body.sized())
                        : null);
    }
}
