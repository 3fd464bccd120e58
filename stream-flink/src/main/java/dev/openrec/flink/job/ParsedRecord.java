package dev.openrec.flink.job;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.serving.HBaseEntityRow;
import dev.openrec.history.files.StoredJson;
import dev.openrec.history.folder.RejectedRecord;
import dev.openrec.stream.flush.FlushPriority;
import dev.openrec.stream.state.EventLedgerEntry;
import dev.openrec.stream.state.ProfileLedgerEntry;
import dev.openrec.stream.state.WinnerProvenance;
import java.io.IOException;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A record or a line, parsed once at its source. */
public sealed interface ParsedRecord {
    /** On its way to the rejected records. */
    record Rejected(RejectedRecord record) implements ParsedRecord {}

    /**
     * On its way to its identity.
     *
     * @param ledgerEntry a {@link EventLedgerEntry} or a {@link ProfileLedgerEntry}, as it would be if it were its identity's first
     * @param line for history, on that {@code epochDay}; null if it came from there
     * @param row null without HBase
     */
    record Valid(
            byte[] ledgerEntry,
            byte @Nullable [] line,
            long epochDay,
            @Nullable HBaseEntityRow row) implements ParsedRecord {}

    /** {@code arrived} is null for a line from history. */
    static KeyedRecord encode(Message message, @Nullable Instant arrived, boolean withRows, FlushPriority priority) {
        Mutation mutation = message.mutation();
        WinnerProvenance provenance = WinnerProvenance.of(message, arrived == null, withRows);
        ByteWriter body = new ByteWriter(256 + message.line().length)
                .flag(true)
                .sized(
                        mutation instanceof Mutation.OfEvent event
                                ? EventLedgerEntry.counted(event, provenance).record()
                                : ProfileLedgerEntry.of(message, provenance).record())
                .sized(arrived == null ? null : message.line())
                .number(arrived == null ? 0 : message.historyDay(arrived).toEpochDay());
        if (withRows) {
            HBaseEntityRow row = HBaseEntityRow.of(message);
            body.text(row.key()).sized(row.json());
        }
        return new KeyedRecord(FlinkRecordKeys.of(mutation.type(), mutation.identity()), priority, body.toBytes());
    }

    static KeyedRecord encode(RejectedRecord record) {
        return new KeyedRecord(
                record.source(),
                FlushPriority.LIVE,
                new ByteWriter().flag(false).sized(StoredJson.write(record)).toBytes());
    }

    static ParsedRecord decode(KeyedRecord parcel) throws IOException {
        ByteReader body = new ByteReader(parcel.body());
        if (!body.flag()) {
            return new Rejected(RejectedRecord.parse(body.text()));
        }
        return new Valid(
                requireNonNull(body.sized()),
                body.sized(),
                body.number(),
                body.hasMore()
                        ? new HBaseEntityRow(FlinkRecordKeys.typeIn(parcel.key()), body.text(), body.sized())
                        : null);
    }
}
