package dev.openrec.flink.resolve;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.feature.AsOfTime;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.MutationVersion;
import dev.openrec.core.store.EventDelta;
import dev.openrec.flink.job.FlinkKeyedRecord;
import dev.openrec.flink.job.FlinkRecordKeys;
import dev.openrec.flink.job.InputEpochWatermarks;
import dev.openrec.flink.job.ParsedSourceRecord;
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
 * Keeps the winning mutation of each identity, and sends the resulting event deltas to the entities. Profiles, HBase
 * rows and lines for history go to side outputs. A history line that repeats the winner emits nothing, unless it is
 * read for its HBase row. A seed's winners are stored as they are, and its entity state is passed on to the entities.
 */
public final class ResolveWinnerFunction extends KeyedProcessFunction<String, FlinkKeyedRecord, FlinkKeyedRecord> {
    public static final OutputTag<FlinkKeyedRecord> PROFILES = new OutputTag<>("profiles", FlinkKeyedRecord.TYPE);
    public static final OutputTag<FlinkKeyedRecord> ROWS = new OutputTag<>("rows", FlinkKeyedRecord.TYPE);
    public static final OutputTag<FlinkKeyedRecord> HISTORY = new OutputTag<>("history", FlinkKeyedRecord.TYPE);

    private static final long DRAINED_RETRY_MILLIS = 1000;

    private transient @Nullable ValueState<byte[]> winners;

    @Override
    public void open(OpenContext context) {
        winners = getRuntimeContext()
                .getState(new ValueStateDescriptor<>("winner", BytePrimitiveArraySerializer.INSTANCE));
    }

    @Override
    public void processElement(FlinkKeyedRecord input, Context context, Collector<FlinkKeyedRecord> entities)
            throws IOException {
        ParsedSourceRecord record = ParsedSourceRecord.decode(input);
        if (record instanceof ParsedSourceRecord.Valid incoming) {
            resolve(input, incoming, context, entities);
        } else if (record instanceof ParsedSourceRecord.LoadedWinner loaded) {
            winners().update(loaded.ledgerEntry());
            if (loaded.waiting()) {
                // The event may be due already, but must not be counted before its entities' state has arrived.
                context.timerService().registerEventTimeTimer(InputEpochWatermarks.TOPICS_BEGUN);
            }
        } else if (record instanceof ParsedSourceRecord.LoadedState loaded) {
            entities.collect(new FlinkKeyedRecord(input.key(), input.priority(), loaded.batch()));
        } else {
            context.output(HISTORY, input);
        }
    }

    private void resolve(
            FlinkKeyedRecord input,
            ParsedSourceRecord.Valid incoming,
            Context context,
            Collector<FlinkKeyedRecord> entities)
            throws IOException {
        Resolution resolution = FlinkRecordKeys.typeIn(input.key()) == EntityType.EVENT
                ? resolveEvent(input, incoming, context.timerService(), entities)
                : resolveProfile(input, incoming, context);
        if (incoming.row() != null && (resolution.isForwarded(incoming) || input.priority() == FlushPriority.LIVE)) {
            PreviousWinner.emitRowChanges(
                    resolution.previous,
                    resolution.version,
                    incoming.row(),
                    row -> context.output(
                            ROWS,
                            new FlinkKeyedRecord(
                                    FlinkRecordKeys.of(row.type(), row.key()),
                                    input.priority(),
                                    new ByteWriter().sized(row.json()).toBytes())));
        }
        // A catch-up may start at the earliest offset, and must not append days of records to history again.
        if (incoming.line() != null
                && (input.priority() == FlushPriority.LIVE
                        || !PreviousWinner.isInHistory(resolution.previous, resolution.version))) {
            context.output(HISTORY, input);
        }
    }

    /** Is called when a waiting event is due, and once for each waiting event of a seed after the load. */
    @Override
    public void onTimer(long millis, OnTimerContext context, Collector<FlinkKeyedRecord> entities) throws IOException {
        EventLedgerEntry event =
                EventLedgerEntry.read(winners().value(), FlinkRecordKeys.idIn(context.getCurrentKey()));
        if (!event.waiting()) {
            // A later mutation has replaced the winner that this timer was set for.
            return;
        }
        TimerService timers = context.timerService();
        long now = Math.max(millis, timers.currentProcessingTime());
        long dueMillis = event.dueSecond() * 1000;
        if (dueMillis > now) {
            timers.registerProcessingTimeTimer(dueMillis);
        } else if (timers.currentWatermark() == Long.MAX_VALUE) {
            // The final watermark of a drained job does not show that the loaded state has arrived. The new timer must
            // lie in the future, or Flink would fire it again at once, without end.
            timers.registerProcessingTimeTimer(now + DRAINED_RETRY_MILLIS);
        } else {
            DeltaCollector deltas = new DeltaCollector(timers);
            event.startCounting(deltas);
            deltas.emit(FlushPriority.LIVE, entities);
        }
    }

    private record Resolution(@Nullable PreviousWinner previous, MutationVersion version) {
        boolean repeats() {
            return previous != null && previous.isRepeatedBy(version);
        }

        boolean isForwarded(ParsedSourceRecord.Valid incoming) {
            return incoming.line() != null || !repeats();
        }
    }

    private Resolution resolveEvent(
            FlinkKeyedRecord input,
            ParsedSourceRecord.Valid incoming,
            TimerService timers,
            Collector<FlinkKeyedRecord> entities)
            throws IOException {
        String identity = FlinkRecordKeys.idIn(input.key());
        EventLedgerEntry arriving = EventLedgerEntry.read(incoming.ledgerEntry(), identity);
        byte[] record = winners().value();
        EventLedgerEntry stored = record == null ? null : EventLedgerEntry.read(record, identity);
        Resolution resolution = new Resolution(
                stored == null ? null : stored.asPreviousWinner(),
                arriving.winner().version());
        DeltaCollector deltas = new DeltaCollector(timers);
        if (!resolution.repeats()) {
            arriving.resolveAgainst(stored, new AsOfTime.Now(timers.currentProcessingTime() / 1000), deltas);
        } else if (resolution.isForwarded(incoming)) {
            deltas.applyDelta(arriving, EventDelta.NONE);
        }
        deltas.emit(input.priority(), entities);
        return resolution;
    }

    private Resolution resolveProfile(FlinkKeyedRecord input, ParsedSourceRecord.Valid incoming, Context context)
            throws IOException {
        EntityType type = FlinkRecordKeys.typeIn(input.key());
        String id = FlinkRecordKeys.idIn(input.key());
        ProfileLedgerEntry arriving = ProfileLedgerEntry.read(incoming.ledgerEntry(), type, id);
        byte[] record = winners().value();
        ProfileLedgerEntry stored = record == null ? null : ProfileLedgerEntry.read(record, type, id);
        Resolution resolution = new Resolution(
                stored == null ? null : stored.asPreviousWinner(),
                arriving.winner().version());
        if (resolution.isForwarded(incoming)) {
            byte[] entry = arriving.resolveAgainst(stored).record();
            winners().update(entry);
            context.output(PROFILES, new FlinkKeyedRecord(input.key(), input.priority(), entry));
        }
        return resolution;
    }

    private ValueState<byte[]> winners() {
        return requireNonNull(winners);
    }

    /**
     * Collects the deltas of one mutation. An entity gets all of its deltas in one record, so that no snapshot shows
     * half of an update.
     */
    private final class DeltaCollector implements EventLedgerEntry.Effects {
        private final TimerService timers;
        private final Map<String, ByteWriter> byEntity = new LinkedHashMap<>(8);
        private @Nullable EventLedgerEntry winner;

        DeltaCollector(TimerService timers) {
            this.timers = timers;
        }

        @Override
        public void applyDelta(EventLedgerEntry event, EventDelta delta) {
            for (EntityRef entity : EntityRef.namedBy(event.winner().event())) {
                ByteWriter out = byEntity.computeIfAbsent(
                        FlinkRecordKeys.of(entity), absent -> new ByteWriter(event.record().length + 32));
                delta.write(out.sized(event.record()));
            }
        }

        @Override
        public void storeWinner(EventLedgerEntry entry) {
            winner = entry;
            if (entry.waiting()) {
                timers.registerProcessingTimeTimer(entry.dueSecond() * 1000);
            }
        }

        @Override
        public void cancelTimer(EventLedgerEntry replaced) {
            timers.deleteProcessingTimeTimer(replaced.dueSecond() * 1000);
        }

        void emit(FlushPriority priority, Collector<FlinkKeyedRecord> entities) throws IOException {
            if (winner != null) {
                winners().update(winner.record());
            }
            byEntity.forEach((key, deltas) -> entities.collect(new FlinkKeyedRecord(key, priority, deltas.toBytes())));
        }
    }
}
