package dev.openrec.flink.resolve;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.feature.AsOf;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Version;
import dev.openrec.flink.job.EventStep;
import dev.openrec.flink.job.Incoming;
import dev.openrec.flink.job.Parcel;
import dev.openrec.flink.job.ParcelKeys;
import dev.openrec.flink.job.Urgency;
import dev.openrec.stream.records.FiledEvent;
import dev.openrec.stream.records.FiledProfile;
import dev.openrec.stream.records.Met;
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
public final class Resolver extends KeyedProcessFunction<String, Parcel, Parcel> {
    public static final OutputTag<Parcel> PROFILES = new OutputTag<>("profiles", Parcel.TYPE);
    public static final OutputTag<Parcel> ROWS = new OutputTag<>("rows", Parcel.TYPE);
    public static final OutputTag<Parcel> HISTORY = new OutputTag<>("history", Parcel.TYPE);

    private transient @Nullable ValueState<byte[]> winners;

    @Override
    public void open(OpenContext context) {
        winners = getRuntimeContext()
                .getState(new ValueStateDescriptor<>("winner", BytePrimitiveArraySerializer.INSTANCE));
    }

    @Override
    public void processElement(Parcel parcel, Context context, Collector<Parcel> entities) throws IOException {
        if (!(Incoming.in(parcel) instanceof Incoming.Valid incoming)) {
            context.output(HISTORY, parcel);
            return;
        }
        Outcome outcome = ParcelKeys.typeIn(parcel.key()) == EntityType.EVENT
                ? event(parcel, incoming, context.timerService(), entities)
                : profile(parcel, incoming, context);
        if (incoming.row() != null && outcome.isTold(incoming)) {
            Met.changeRows(
                    outcome.met,
                    outcome.version,
                    incoming.row(),
                    row -> context.output(
                            ROWS,
                            new Parcel(
                                    ParcelKeys.of(row.type(), row.key()),
                                    parcel.urgency(),
                                    new ByteWriter().sized(row.json()).toBytes())));
        }
        // Reading the topics again would otherwise copy days of history.
        if (incoming.line() != null
                && (parcel.urgency() == Urgency.LIVE || !Met.isInHistory(outcome.met, outcome.version))) {
            context.output(HISTORY, parcel);
        }
    }

    @Override
    public void onTimer(long millis, OnTimerContext context, Collector<Parcel> entities) throws IOException {
        FiledEvent event = FiledEvent.read(winners().value(), ParcelKeys.idIn(context.getCurrentKey()));
        Steps steps = new Steps(context.timerService());
        event.count(steps);
        steps.carryOut(Urgency.LIVE, entities);
    }

    private record Outcome(@Nullable Met met, Version version) {
        boolean repeats() {
            return met != null && met.isRepeatedBy(version);
        }

        boolean isTold(Incoming.Valid incoming) {
            return incoming.line() != null || !repeats();
        }
    }

    private Outcome event(Parcel parcel, Incoming.Valid incoming, TimerService timers, Collector<Parcel> entities)
            throws IOException {
        String identity = ParcelKeys.idIn(parcel.key());
        FiledEvent arriving = FiledEvent.read(incoming.filed(), identity);
        byte[] record = winners().value();
        FiledEvent stored = record == null ? null : FiledEvent.read(record, identity);
        Outcome outcome = new Outcome(
                stored == null ? null : stored.met(), arriving.winner().version());
        Steps steps = new Steps(timers);
        if (!outcome.repeats()) {
            arriving.meet(stored, new AsOf.Now(timers.currentProcessingTime() / 1000), steps);
        } else if (outcome.isTold(incoming)) {
            steps.step(arriving, false, 0, 0);
        }
        steps.carryOut(parcel.urgency(), entities);
        return outcome;
    }

    private Outcome profile(Parcel parcel, Incoming.Valid incoming, Context context) throws IOException {
        EntityType type = ParcelKeys.typeIn(parcel.key());
        String id = ParcelKeys.idIn(parcel.key());
        FiledProfile arriving = FiledProfile.read(incoming.filed(), type, id);
        byte[] record = winners().value();
        FiledProfile stored = record == null ? null : FiledProfile.read(record, type, id);
        Outcome outcome = new Outcome(
                stored == null ? null : stored.met(), arriving.winner().version());
        if (outcome.isTold(incoming)) {
            byte[] filed = arriving.meet(stored).record();
            winners().update(filed);
            context.output(PROFILES, new Parcel(parcel.key(), parcel.urgency(), filed));
        }
        return outcome;
    }

    private ValueState<byte[]> winners() {
        return requireNonNull(winners);
    }

    /** One mutation's. Those for one entity travel together, so that no snapshot shows half of an update. */
    private final class Steps implements FiledEvent.Effects {
        private final TimerService timers;
        private final Map<String, ByteWriter> byEntity = new LinkedHashMap<>(8);
        private @Nullable FiledEvent winner;

        Steps(TimerService timers) {
            this.timers = timers;
        }

        @Override
        public void step(FiledEvent event, boolean filed, int inSets, int inCounts) {
            for (Entity entity : Entity.namedBy(event.winner().event())) {
                new EventStep(event.record(), inSets, inCounts)
                        .write(byEntity.computeIfAbsent(
                                ParcelKeys.of(entity), absent -> new ByteWriter(event.record().length + 32)));
            }
        }

        @Override
        public void file(FiledEvent filed) {
            winner = filed;
            if (filed.waiting()) {
                timers.registerProcessingTimeTimer(filed.dueSecond() * 1000);
            }
        }

        @Override
        public void stopWaiting(FiledEvent replaced) {
            timers.deleteProcessingTimeTimer(replaced.dueSecond() * 1000);
        }

        void carryOut(Urgency urgency, Collector<Parcel> entities) throws IOException {
            if (winner != null) {
                winners().update(winner.record());
            }
            byEntity.forEach((key, steps) -> entities.collect(new Parcel(key, urgency, steps.toBytes())));
        }
    }
}
