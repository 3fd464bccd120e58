package dev.openrec.rebuild.recompute;

import static org.apache.spark.sql.functions.col;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.codec.MutationCodec;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.EpochTime;
import dev.openrec.core.message.Event;
import dev.openrec.core.serving.EventSetMember;
import dev.openrec.core.serving.RedisKeys;
import dev.openrec.rebuild.resolve.EventStructCodec;
import dev.openrec.rebuild.resolve.LedgerDataset;
import dev.openrec.rebuild.resolve.LedgerRow;
import dev.openrec.rebuild.spark.EntityShuffleKey;
import dev.openrec.rebuild.spark.KeyedShuffle;
import dev.openrec.rebuild.spark.PeekingIterator;
import dev.openrec.rebuild.spark.SparkCluster;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/** Entities' activities and users' event sets. Both come from one shuffle of the ledger, which Spark keeps. */
public record EventsByEntityShuffle(JavaRDD<KeyedShuffle.Group> groups, ServedKeyFilter selection) {
    private static final String USERS = EntityShuffleKey.of(new Entity(EntityKind.USER, ""));

    /** Begins the key of a group for one set that several users could have. It is not among any user's own. */
    private static final char SHARED_SET = 's';

    /** {@code live} is false for a tombstone or loser, which only names things. */
    private record LedgerEvent(boolean live, Event event) {
        static LedgerEvent read(byte[] record) {
            ByteReader in = new ByteReader(record);
            return new LedgerEvent(in.flag(), MutationCodec.readEvent(in));
        }

        byte[] toRecord() {
            return MutationCodec.write(new ByteWriter(96).flag(live), event).toBytes();
        }

        /** The live ones come first, from the newest down. */
        long order() {
            return live ? EpochTime.SECONDS_LIMIT - event.time() : KeyedShuffle.MAX_ORDER;
        }

        List<EventSetMember> members() {
            return live ? EventSetMember.supportedBy(event) : EventSetMember.namedBy(event);
        }
    }

    static EventsByEntityShuffle of(LedgerDataset ledger, ServedKeyFilter keyFilter) {
        JavaRDD<LedgerEvent> mentions = SparkCluster.rowsOf(
                        ledger.rowsOf(EntityType.EVENT).select(LedgerRow.isLive(), col(LedgerRow.EVENT)))
                .map(row -> new LedgerEvent(row.getBoolean(0), EventStructCodec.from(row, 1)));
        return new EventsByEntityShuffle(
                KeyedShuffle.groupAndSort(
                        ledger.cluster(), mentions, (mention, records) -> emit(mention, keyFilter, records)),
                keyFilter);
    }

    public JavaRDD<EntityEvents> activities() {
        ServedKeyFilter taken = selection;
        return groups.filter(group ->
                        group.key().charAt(0) != SHARED_SET && takes(taken, EntityShuffleKey.entityOf(group.key())))
                .map(EventsByEntityShuffle::activity);
    }

    JavaRDD<Iterator<EventSetMember>> sets() {
        ServedKeyFilter taken = selection;
        return groups.filter(group ->
                        group.key().charAt(0) == SHARED_SET || group.key().startsWith(USERS))
                .flatMap(group -> sets(group, taken));
    }

    private static void emit(LedgerEvent mention, ServedKeyFilter keyFilter, KeyedShuffle.Collector records) {
        byte[] record = mention.toRecord();
        List<EventSetMember> members =
                keyFilter.equals(ServedKeyFilter.ALL) && !EventSetMember.mayBeInSharedSet(mention.event())
                        ? List.of()
                        : mention.members();
        boolean forSet = !members.isEmpty() && takes(keyFilter, members.get(0));
        if (forSet && RedisKeys.EventSetKey.isShared(members.get(0).key())) {
            records.add(SHARED_SET + members.get(0).key(), 0, record);
        }
        for (Entity entity : Entity.namedBy(mention.event())) {
            if ((forSet && entity.kind() == EntityKind.USER) || takes(keyFilter, entity)) {
                records.add(EntityShuffleKey.of(entity), mention.order(), record);
            }
        }
    }

    private static EntityEvents activity(KeyedShuffle.Group group) {
        PeekingIterator<LedgerEvent> mentions = PeekingIterator.mapping(group.records(), LedgerEvent::read);
        return new EntityEvents(EntityShuffleKey.entityOf(group.key()), new PeekingIterator<>() {
            @Override
            protected @Nullable Event computeNext() {
                LedgerEvent live = mentions.nextIf(LedgerEvent::live);
                return live == null ? null : live.event();
            }
        });
    }

    private static Iterator<Iterator<EventSetMember>> sets(KeyedShuffle.Group group, ServedKeyFilter keyFilter)
            throws IOException {
        boolean shared = group.key().charAt(0) == SHARED_SET;
        EventSetAggregator sets = new EventSetAggregator();
        while (group.records().hasNext()) {
            for (EventSetMember member :
                    LedgerEvent.read(group.records().next()).members()) {
                if (RedisKeys.EventSetKey.isShared(member.key()) == shared && takes(keyFilter, member)) {
                    sets.add(member);
                }
            }
        }
        return sets.finish();
    }

    private static boolean takes(ServedKeyFilter keyFilter, Entity entity) {
        return keyFilter.equals(ServedKeyFilter.ALL) || keyFilter.accepts(RedisKeys.snapshot(entity), entity);
    }

    private static boolean takes(ServedKeyFilter keyFilter, EventSetMember member) {
        return keyFilter.accepts(member.key(), new Entity(EntityKind.USER, member.userId()));
    }
}
