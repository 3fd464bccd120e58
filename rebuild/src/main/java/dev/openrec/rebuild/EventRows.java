package dev.openrec.rebuild;

import static org.apache.spark.sql.functions.col;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.codec.MutationCodec;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.EpochTime;
import dev.openrec.core.message.Event;
import dev.openrec.core.serving.Keys;
import dev.openrec.core.serving.SetMember;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/** Entities' activities and users' event sets. Both come from one shuffle of the ledger, which Spark keeps. */
record EventRows(JavaRDD<Groups.Group> groups, Selection selection) {
    private static final String USERS = EntityKey.of(new Entity(EntityKind.USER, ""));

    /** Begins the key of a group for one set that several users could have. It is not among any user's own. */
    private static final char SHARED_SET = 's';

    /** {@code live} is false for a tombstone or loser, which only names things. */
    private record Mention(boolean live, Event event) {
        static Mention read(byte[] record) {
            ByteReader in = new ByteReader(record);
            return new Mention(in.flag(), MutationCodec.readEvent(in));
        }

        byte[] toRecord() {
            return MutationCodec.write(new ByteWriter(96).flag(live), event).toBytes();
        }

        /** The live ones come first, from the newest down. */
        long order() {
            return live ? EpochTime.SECONDS_LIMIT - event.time() : Groups.LAST;
        }

        List<SetMember> members() {
            return live ? SetMember.supportedBy(event) : SetMember.namedBy(event);
        }
    }

    static EventRows of(Ledger ledger, Selection selection) {
        JavaRDD<Mention> mentions = Cluster.rowsOf(
                        ledger.of(EntityType.EVENT).select(LedgerRow.isLive(), col(LedgerRow.EVENT)))
                .map(row -> new Mention(row.getBoolean(0), EventColumns.from(row, 1)));
        return new EventRows(
                Groups.of(ledger.cluster(), mentions, (mention, records) -> emit(mention, selection, records)),
                selection);
    }

    JavaRDD<Activity> activities() {
        Selection taken = selection;
        return groups.filter(
                        group -> group.key().charAt(0) != SHARED_SET && takes(taken, EntityKey.entityOf(group.key())))
                .map(EventRows::activity);
    }

    JavaRDD<Iterator<SetMember>> sets() {
        Selection taken = selection;
        return groups.filter(group ->
                        group.key().charAt(0) == SHARED_SET || group.key().startsWith(USERS))
                .flatMap(group -> sets(group, taken));
    }

    private static void emit(Mention mention, Selection selection, Groups.Sink records) {
        byte[] record = mention.toRecord();
        List<SetMember> members = selection.equals(Selection.ALL) && !SetMember.mayBeInSharedSet(mention.event())
                ? List.of()
                : mention.members();
        boolean forSet = !members.isEmpty() && takes(selection, members.get(0));
        if (forSet && Keys.SetOfUser.isShared(members.get(0).key())) {
            records.add(SHARED_SET + members.get(0).key(), 0, record);
        }
        for (Entity entity : Entity.namedBy(mention.event())) {
            if ((forSet && entity.kind() == EntityKind.USER) || takes(selection, entity)) {
                records.add(EntityKey.of(entity), mention.order(), record);
            }
        }
    }

    private static Activity activity(Groups.Group group) {
        Cursor<Mention> mentions = Cursor.mapping(group.records(), Mention::read);
        return new Activity(EntityKey.entityOf(group.key()), new Cursor<>() {
            @Override
            protected @Nullable Event advance() {
                Mention live = mentions.nextIf(Mention::live);
                return live == null ? null : live.event();
            }
        });
    }

    private static Iterator<Iterator<SetMember>> sets(Groups.Group group, Selection selection) throws IOException {
        boolean shared = group.key().charAt(0) == SHARED_SET;
        SetGatherer sets = new SetGatherer();
        while (group.records().hasNext()) {
            for (SetMember member : Mention.read(group.records().next()).members()) {
                if (Keys.SetOfUser.isShared(member.key()) == shared && takes(selection, member)) {
                    sets.add(member);
                }
            }
        }
        return sets.finish();
    }

    private static boolean takes(Selection selection, Entity entity) {
        return selection.equals(Selection.ALL) || selection.takes(Keys.snapshot(entity), entity);
    }

    private static boolean takes(Selection selection, SetMember member) {
        return selection.takes(member.key(), new Entity(EntityKind.USER, member.userId()));
    }
}
