package dev.openrec.flink.resolve;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.feature.AsOf;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.MutationVersion;
import dev.openrec.flink.job.EventDelta;
import dev.openrec.flink.job.FlinkRecordKeys;
import dev.openrec.flink.job.KeyedRecord;
import dev.openrec.flink.job.ParsedRecord;
import dev.openrec.stream.flush.FlushPriority;
import dev.openrec.stream.state.EventLedgerEntry;
import dev.openrec.stream.state.PreviousWinner;
import dev.openrec.stream.state.ProfileLedgerEntry;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.streaming.api.TimerService;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/**
 * Keyed by identity. It keeps the winner, and tells entities which events to add and to take back. A line from history
 * that repeats the winner tells no one anything.
 */
public final class ResolveWinnerFunction extends KeyedProcessFunction<String, KeyedRecord, KeyedRecord> {
    public static final OutputTag<KeyedRecord> PROFILES = new OutputTag<>("profiles", KeyedRecord.TYPE);
    public static final OutputTag<KeyedRecord> ROWS = new OutputTag<>("rows", KeyedRecord.TYPE);
    public static final OutputTag<KeyedRecord> HISTORY = new OutputTag<>("history", KeyedRecord.TYPE);

    private transient @Nullable ValueState<byte[]> winners;

    @Override
    public void open(OpenContext context) {
        winners = getRuntimeContext()
                .getState(new ValueStateDescriptor<>("winner", BytePrimitiveArraySerializer.INSTANCE));
    }

    @Override
    public void processElement(KeyedRecord parcel, Context context, Collector<KeyedRecord> entities)
            throws IOException {
        if (!(ParsedRecord.decode(parcel) instanceof ParsedRecord.Valid incoming)) {
            context.output(HISTORY, parcel);
            return;
        }
        Outcome outcome = FlinkRecordKeys.typeIn(parcel.key()) == EntityType.EVENT
                ? event(parcel, incoming, context.timerService(), entities)
                : profile(parcel, incoming, context);
        if (incoming.row() != null && outcome.isTold(incoming)) {
            PreviousWinner.emitRowChanges(
                    outcome.met,
                    outcome.version,
                    incoming.row(),
                    row -> context.output(
                            ROWS,
                            new KeyedRecord(
                                    FlinkRecordKeys.of(row.type(), row.key()),
                                    parcel.priority(),
                                    new ByteWriter().sized(row.json()).toBytes())));
        }
        // Reading the topics again would otherwise copy days of history.
        if (incoming.line() != null
                && (parcel.priority() == FlushPriority.LIVE
                        || !PreviousWinner.isInHistory(outcome.met, outcome.version))) {
            context.output(HISTORY, parcel);
        }
    }

    @Override
    public void onTimer(long millis, OnTimerContext context, Collector<KeyedRecord> entities) throws IOException {
        EventLedgerEntry event =
                EventLedgerEntry.read(winners().value(), FlinkRecordKeys.idIn(context.getCurrentKey()));
        DeltaCollector steps = new DeltaCollector(context.timerService());
        event.startCounting(steps);
        steps.emit(FlushPriority.LIVE, entities);
    }

    private record Outcome(@Nullable PreviousWinner met, MutationVersion version) {
        boolean repeats() {
            return met != null && met.isRepeatedBy(version);
        }

        boolean isTold(ParsedRecord.Valid incoming) {
            return incoming.line() != null || !repeats();
        }
    }

    private Outcome event(
            KeyedRecord parcel, ParsedRecord.Valid incoming, TimerService timers, Collector<KeyedRecord> entities)
            throws IOException {
        String identity = FlinkRecordKeys.idIn(parcel.key());
        EventLedgerEntry arriving = EventLedgerEntry.read(incoming.ledgerEntry(), identity);
        byte[] record = winners().value();
        EventLedgerEntry stored = record == null ? null : EventLedgerEntry.read(record, identity);
        Outcome outcome = new Outcome(
                stored == null ? null : stored.asPreviousWinner(),
                arriving.winner().version());
        DeltaCollector steps = new DeltaCollector(timers);
        if (!outcome.repeats()) {
            arriving.resolveAgainst(stored, new AsOf.Now(timers.currentProcessingTime() / 1000), steps);
        } else if (outcome.isTold(incoming)) {
            steps.applyDelta(arriving, false, 0, 0);
        }
        steps.emit(parcel.priority(), entities);
        return outcome;
    }

    private Outcome profile(KeyedRecord parcel, ParsedRecord.Valid incoming, Context context) throws IOException {
        EntityType type = FlinkRecordKeys.typeIn(parcel.key());
        String id = FlinkRecordKeys.idIn(parcel.key());
        ProfileLedgerEntry arriving = ProfileLedgerEntry.read(incoming.ledgerEntry(), type, id);
        byte[] record = winners().value();
        ProfileLedgerEntry stored = record == null ? null : ProfileLedgerEntry.read(record, type, id);
        Outcome outcome = new Outcome(
                stored == null ? null : stored.asPreviousWinner(),
                arriving.winner().version());
        if (outcome.isTold(incoming)) {
            byte[] filed = arriving.resolveAgainst(stored).record();
            winners().update(filed);
            context.output(PROFILES, new KeyedRecord(parcel.key(), parcel.priority(), filed));
        }
        return outcome;
    }

    private ValueState<byte[]> winners() {
        return requireNonNull(winners);
    }

    /** One mutation's. Those for one entity travel together, so that no snapshot shows half of an update. */
    private final class DeltaCollector implements EventLedgerEntry.Effects {
        private final TimerService timers;
        private final Map<String, ByteWriter> byEntity = new LinkedHashMap<>(8);
        private @Nullable EventLedgerEntry winner;

        DeltaCollector(TimerService timers) {
            this.timers = timers;
        }

        @Override
        public void applyDelta(EventLedgerEntry event, boolean filed, int inSets, int inCounts) {
            for (Entity entity : Entity.namedBy(event.winner().event())) {
                new EventDelta(event.record(), inSets, inCounts)
                        .write(byEntity.computeIfAbsent(
                                FlinkRecordKeys.of(entity), absent -> new ByteWriter(event.record().length + 32)));
            }
        }

        @Override
        public void storeWinner(EventLedgerEntry filed) {
            winner = filed;
            if (filed.waiting()) {
                timers.registerProcessingTimeTimer(filed.dueSecond() * 1000);
            }
        }

        @Override
        public void cancelTimer(EventLedgerEntry replaced) {
            timers.deleteProcessingTimeTimer(replaced.dueSecond() * 1000);
        }

        void emit(FlushPriority priority, Collector<KeyedRecord> entities) throws IOException {
            if (winner != null) {
                winners().update(winner.record());
            }
            byEntity.forEach((key, steps) -> entities.collect(new KeyedRecord(key, priority, steps.toBytes())));
        }
    }
}
