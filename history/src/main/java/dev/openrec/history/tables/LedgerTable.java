package dev.openrec.history.tables;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.codec.MutationCodec;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.serving.ImportUndoTombstones;
import dev.openrec.history.files.PeekingIterator;
import dev.openrec.history.sorted.SortedEntry;
import dev.openrec.history.sorted.SortedTableReader;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Reads one bucket of a generation's ledger, which holds every distinct mutation by identity, and says which one won.
 * This class also defines the ledger's keys.
 */
public record LedgerTable(SortedTableReader table) {
    private static final int EVENT_WINNERS = 1;

    /** A profile's winner, followed by those of its losers that affect other keys than the winner does. */
    private static final int PROFILES = 2;

    private static final int LOSERS = 3;

    private static final int LOSER_IN_SCENE = 1;
    private static final int WITHDRAWAL = 2;

    /** The type and identity in the key of a winner. */
    public record LedgerIdentity(EntityType type, String identity) {
        public static LedgerIdentity in(byte[] key) {
            ByteReader in = new ByteReader(key);
            return in.tag() == EVENT_WINNERS
                    ? new LedgerIdentity(EntityType.EVENT, new String(key, 1, key.length - 1, UTF_8))
                    : new LedgerIdentity(EntityType.ALL.get(in.tag()), in.text());
        }

        public LedgerRecord read(byte[] record) {
            return LedgerRecord.read(record, type, identity);
        }
    }

    public static byte[] winnerKey(EntityType type, String identity) {
        return (type == EntityType.EVENT
                        ? new ByteWriter().tag(EVENT_WINNERS).raw(identity.getBytes(UTF_8))
                        : prefix(PROFILES, type).text(identity))
                .toBytes();
    }

    /** Returns every key under which a loser is stored. */
    public static List<byte[]> keysOfLoser(Mutation loser) {
        List<byte[]> keys =
                loser instanceof Mutation.OfProfile profile ? keysBesideWinner(profile) : new ArrayList<>(1);
        keys.add(loserKey(loser));
        return keys;
    }

    public static byte[] loserKey(Mutation loser) {
        return prefix(LOSERS, loser.type())
                .text(loser.identity())
                .fixed(loser.version().digest())
                .toBytes();
    }

    /**
     * Returns the keys under which a profile's loser is also stored beside its winner: one for the scene that it names,
     * and one if it undoes an import. A scan of the profiles therefore reads one loser for each scene, however many
     * versions an item has had.
     */
    private static List<byte[]> keysBesideWinner(Mutation.OfProfile loser) {
        List<byte[]> keys = new ArrayList<>();
        byte[] winner = winnerKey(loser.type(), loser.identity());
        if (loser.scene() != null) {
            keys.add(new ByteWriter()
                    .raw(winner)
                    .tag(LOSER_IN_SCENE)
                    .text(loser.scene())
                    .toBytes());
        }
        if (ImportUndoTombstones.isWithdrawal(loser.version())) {
            keys.add(new ByteWriter()
                    .raw(winner)
                    .tag(WITHDRAWAL)
                    .fixed(loser.version().digest())
                    .toBytes());
        }
        return keys;
    }

    public @Nullable LedgerRecord winner(EntityType type, String identity) {
        byte[] record = table.get(winnerKey(type, identity));
        return record == null ? null : LedgerRecord.read(record, type, identity);
    }

    /** Returns the mutations of one identity that lost, in no meaningful order. */
    public PeekingIterator<LedgerRecord> losers(EntityType type, String identity) {
        return records(prefix(LOSERS, type).text(identity));
    }

    public PeekingIterator<LedgerRecord> losers(EntityType type) {
        return records(prefix(LOSERS, type));
    }

    /** Returns the losers of each identity that has any. */
    public Iterator<List<LedgerRecord>> losersByIdentity(EntityType type) {
        return PeekingIterator.groupAdjacent(
                losers(type), loser -> loser.mutation().identity(), group -> {
                    List<LedgerRecord> losers = new ArrayList<>();
                    group.forEachRemaining(losers::add);
                    return losers;
                });
    }

    /** Works as {@link #eventWinners()}, but does not decode the events whose times fail the test. */
    public PeekingIterator<LedgerRecord> eventWinners(LongPredicate time) {
        return recordsIn(PeekingIterator.filtering(
                table.scan(new ByteWriter().tag(EVENT_WINNERS).toBytes()),
                entry -> time.test(MutationCodec.skipEvent(new ByteReader(entry.presentValue())))));
    }

    /** Returns each event's winner, tombstones included, in the order of the identities' UTF-8 bytes. */
    public PeekingIterator<LedgerRecord> eventWinners() {
        return records(new ByteWriter().tag(EVENT_WINNERS));
    }

    /**
     * Returns a group for each user or item: its winner, then the losers that {@link #keysBesideWinner} keeps. A group
     * can be read until the next one is requested.
     */
    public PeekingIterator<PeekingIterator<LedgerRecord>> profiles(EntityType type) {
        return profiles(type, OwnerSelection.all());
    }

    public PeekingIterator<PeekingIterator<LedgerRecord>> profiles(EntityType type, OwnerSelection owners) {
        return PeekingIterator.groupAdjacent(
                recordsIn(owners.scan(table, prefix(PROFILES, type).toBytes())),
                record -> record.mutation().identity(),
                group -> group);
    }

    private PeekingIterator<LedgerRecord> records(ByteWriter prefix) {
        return recordsIn(table.scan(prefix.toBytes()));
    }

    private static PeekingIterator<LedgerRecord> recordsIn(PeekingIterator<SortedEntry> entries) {
        return PeekingIterator.mapping(
                entries, entry -> LedgerIdentity.in(entry.key()).read(entry.presentValue()));
    }

    private static ByteWriter prefix(int section, EntityType type) {
        return new ByteWriter().tag(section).tag(EntityType.ALL.indexOf(type));
    }
}
