package dev.openrec.flink.job;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.serving.EntityRow;
import dev.openrec.stores.files.StoredJson;
import dev.openrec.stores.folder.RejectedRecord;
import dev.openrec.stream.records.FiledEvent;
import dev.openrec.stream.records.FiledProfile;
import dev.openrec.stream.records.Standing;
import java.io.IOException;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A record or a line, parsed once at its source. */
public sealed interface Incoming {
    /** On its way to the rejected records. */
    record Rejected(RejectedRecord record) implements Incoming {}

    /**
     * On its way to its identity.
     *
     * @param filed a {@link FiledEvent} or a {@link FiledProfile}, as it would be if it were its identity's first
     * @param line for history, on that {@code epochDay}; null if it came from there
     * @param row null without HBase
     */
    record Valid(
            byte[] filed,
            byte @Nullable [] line,
            long epochDay,
            @Nullable EntityRow row) implements Incoming {}

    /** {@code arrived} is null for a line from history. */
    static Parcel parcelOf(Message message, @Nullable Instant arrived, boolean withRows, Urgency urgency) {
        Mutation mutation = message.mutation();
        Standing standing = Standing.of(message, arrived == null, withRows);
        ByteWriter body = new ByteWriter(256 + message.line().length)
                .flag(true)
                .sized(
                        mutation instanceof Mutation.OfEvent event
                                ? FiledEvent.counted(event, standing).record()
                                : FiledProfile.of(message, standing).record())
                .sized(arrived == null ? null : message.line())
                .number(arrived == null ? 0 : message.historyDay(arrived).toEpochDay());
        if (withRows) {
            EntityRow row = EntityRow.of(message);
            body.text(row.key()).sized(row.json());
        }
        return new Parcel(ParcelKeys.of(mutation.type(), mutation.identity()), urgency, body.toBytes());
    }

    static Parcel parcelOf(RejectedRecord record) {
        return new Parcel(
                record.source(),
                Urgency.LIVE,
                new ByteWriter().flag(false).sized(StoredJson.write(record)).toBytes());
    }

    static Incoming in(Parcel parcel) throws IOException {
        ByteReader body = new ByteReader(parcel.body());
        if (!body.flag()) {
            return new Rejected(RejectedRecord.parse(body.text()));
        }
        return new Valid(
                requireNonNull(body.sized()),
                body.sized(),
                body.number(),
                body.hasMore() ? new EntityRow(ParcelKeys.typeIn(parcel.key()), body.text(), body.sized()) : null);
    }
}
