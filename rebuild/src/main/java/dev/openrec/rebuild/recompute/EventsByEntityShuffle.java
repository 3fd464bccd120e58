package dev.openrec.rebuild.recompute;

import static org.apache.spark.sql.functions.col;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.codec.MutationCodec;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.EpochTime;
import dev.openrec.core.message.Event;
import dev.openrec.core.serving.EventSetMember;
import dev.openrec.core.serving.RedisKeys;
import dev.openrec.history.files.PeekingIterator;
import dev.openrec.history.files.SpillingAggregator;
import dev.openrec.rebuild.resolve.EventStructCodec;
import dev.openrec.rebuild.resolve.LedgerDataset;
import dev.openrec.rebuild.resolve.LedgerRow;
import dev.openrec.rebuild.spark.BatchSparkSession;
import dev.openrec.rebuild.spark.CurrentSparkTask;
import dev.openrec.rebuild.spark.EntityShuffleKey;
import dev.openrec.rebuild.spark.KeyedShuffle;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * Shuffles the ledger's events by entity. Snapshots and event sets are both computed from this one shuffle, whose
 * output Spark keeps between jobs.
 */
record EventsByEntityShuffle(JavaRDD<KeyedShuffle.Group> groups, BatchRedisKeyFilter filter) {
    private static final long SET_MEMORY_BYTES = 16 << 20;
    private static final String USER_PREFIX = EntityShuffleKey.of(new EntityRef(EntityKind.USER, ""));

    /**
     * Ids that contain a closing brace can give several users the same event set key. Such a set is shuffled as a group
     * of its own, whose shuffle key starts with this prefix.
     */
    private static final String SHARED_SET_PREFIX = "s";

    /** {@code live} is false for a tombstone or a loser. Such an event adds to no value, but names keys to clean up. */
    private record LedgerEvent(boolean live, Event event) {
        static LedgerEvent read(byte[] record) {
            ByteReader in = new ByteReader(record);
            return new LedgerEvent(in.flag(), MutationCodec.readEvent(in));
        }

        byte[] toRecord() {
            return MutationCodec.write(new ByteWriter(96).flag(live), event).toBytes();
        }

        /** Sorts the live events first, from the newest to the oldest. */
        long order() {
            return live ? EpochTime.SECONDS_LIMIT - event.time() : KeyedShuffle.MAX_ORDER;
        }

        List<EventSetMember> members() {
            return live ? EventSetMember.supportedBy(event) : EventSetMember.namedBy(event);
        }
    }

    static EventsByEntityShuffle of(LedgerDataset ledger, BatchRedisKeyFilter filter) {
        Dataset<Row> rows = ledger.rowsOf(EntityType.EVENT).select(LedgerRow.isLive(), col(LedgerRow.EVENT));
        JavaRDD<LedgerEvent> events = BatchSparkSession.rowsOf(rows)
                .map(row -> new LedgerEvent(row.getBoolean(0), EventStructCodec.from(row, 1)));
        return new EventsByEntityShuffle(
                KeyedShuffle.groupAndSort(ledger.cluster(), events, (event, records) -> emit(event, filter, records)),
                filter);
    }

    JavaRDD<EntityEvents> entities() {
        BatchRedisKeyFilter wanted = filter;
        return groups.filter(group -> !isSharedSet(group) && accepts(wanted, EntityShuffleKey.entityOf(group.key())))
                .map(EventsByEntityShuffle::liveEventsOf);
    }

    JavaRDD<Iterator<EventSetMember>> eventSets() {
        BatchRedisKeyFilter wanted = filter;
        return groups.filter(group -> isSharedSet(group) || group.key().startsWith(USER_PREFIX))
                .flatMap(group -> eventSetsOf(group, wanted));
    }

    private static void emit(LedgerEvent row, BatchRedisKeyFilter filter, KeyedShuffle.Collector records) {
        byte[] record = row.toRecord();
        // Without a filter, every event goes to its user's group anyway. The key of its event set is then needed only
        // if an id contains "}:", which can give several users the same key.
        List<EventSetMember> members =
                filter.equals(BatchRedisKeyFilter.ALL) && !EventSetMember.mayBeInSharedSet(row.event())
                        ? List.of()
                        : row.members();
        boolean setWanted = !members.isEmpty() && accepts(filter, members.get(0));
        if (setWanted && RedisKeys.EventSetKey.isShared(members.get(0).key())) {
            records.add(SHARED_SET_PREFIX + members.get(0).key(), 0, record);
        }
        for (EntityRef entity : EntityRef.namedBy(row.event())) {
            if ((setWanted && entity.kind() == EntityKind.USER) || accepts(filter, entity)) {
                records.add(EntityShuffleKey.of(entity), row.order(), record);
            }
        }
    }

    private static EntityEvents liveEventsOf(KeyedShuffle.Group group) {
        PeekingIterator<LedgerEvent> rows = PeekingIterator.mapping(group.records(), LedgerEvent::read);
        PeekingIterator<Event> live = PeekingIterator.generate(
                () -> rows.hasNext() && rows.peek().live() ? rows.next().event() : null);
        return new EntityEvents(EntityShuffleKey.entityOf(group.key()), live, CurrentSparkTask.scratchFolder());
    }

    private static Iterator<Iterator<EventSetMember>> eventSetsOf(
            KeyedShuffle.Group group, BatchRedisKeyFilter filter) {
        boolean shared = isSharedSet(group);
        var members = new SpillingAggregator<>(
                CurrentSparkTask.scratchFolder(), SET_MEMORY_BYTES, EventSetMemberAggregation.BY_MEMBER);
        try {
            while (group.records().hasNext()) {
                for (EventSetMember member :
                        LedgerEvent.read(group.records().next()).members()) {
                    if (RedisKeys.EventSetKey.isShared(member.key()) == shared && accepts(filter, member)) {
                        members.add(member);
                    }
                }
            }
            return EventSetMemberAggregation.groupBySet(members);
        } finally {
            if (members.hasSpilled()) {
                CurrentSparkTask.onCompletion(members::close);
            }
        }
    }

    private static boolean isSharedSet(KeyedShuffle.Group group) {
        return group.key().startsWith(SHARED_SET_PREFIX);
    }

    private static boolean accepts(BatchRedisKeyFilter filter, EntityRef entity) {
        return filter.equals(BatchRedisKeyFilter.ALL) || filter.accepts(RedisKeys.snapshot(entity), entity);
    }

    private static boolean accepts(BatchRedisKeyFilter filter, EventSetMember member) {
        return filter.accepts(member.key(), new EntityRef(EntityKind.USER, member.userId()));
    }
}
