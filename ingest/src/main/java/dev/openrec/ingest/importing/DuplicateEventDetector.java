package dev.openrec.ingest.importing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.Digests;
import dev.openrec.core.message.Event;
import dev.openrec.core.message.Mutation;
import dev.openrec.history.files.ExternalSort;
import dev.openrec.ingest.delimited.GeneratedEventId;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import java.util.function.ObjLongConsumer;

/**
 * Tells whether an earlier import holds the new event rows under other ids. It is given only the events that the other side
 * lacks by id. Two such events look alike if they have the same user, item, action and second.
 *
 * <p>Separate events look alike now and then, above all where times are dates. So the rows are taken for the same only if at
 * least half look alike in the seconds in which both sides have events, or if the sides differ in nothing but actions.
 */
final class DuplicateEventDetector implements Closeable {
    // A sort entry is the second, a hash of the user, item and action, the source, and whether the id is the event's
    // own.
    private static final int HASH_AT = Long.BYTES;
    private static final int SOURCE_AT = HASH_AT + Long.BYTES;
    private static final int OWN_ID_AT = SOURCE_AT + Integer.BYTES;

    private final ExternalSort sort;
    private final MessageDigest md5 = Digests.md5();
    private final Map<Integer, Totals> totals = new HashMap<>();

    /** Counts the events of one source. */
    private static class Count {
        long events;
        long withMadeId;

        void add(boolean ownId) {
            events++;
            withMadeId += ownId ? 0 : 1;
        }

        /** Events that both brought their own ids are different events, so each pair needs an id that was made. */
        long pairsWith(Count other) {
            return Math.min(Math.min(events, other.events), withMadeId + other.withMadeId);
        }
    }

    private static final class Totals extends Count {
        /** The sum of the hashes of each event's user, item and second. */
        long checksum;

        long comparable;
        long alike;
    }

    /** How many new rows look like those of one earlier import, and whether they are taken for the same rows. */
    record Result(long rows, boolean same) {}

    DuplicateEventDetector(File scratch) throws IOException {
        sort = new ExternalSort(scratch);
    }

    /** Reduces an event to the bytes that {@link #add} takes. */
    byte[] fingerprintOf(Mutation.OfEvent mutation) {
        Event event = mutation.event();
        String text = event.userId() + "\0" + event.itemId() + "\0" + event.time();
        return ByteBuffer.allocate(2 * Long.BYTES + Integer.BYTES + 1)
                .putLong(event.time())
                .put(md5.digest(text.getBytes(UTF_8)), 0, Long.BYTES)
                .putInt(Objects.hashCode(event.action()))
                .put((byte) (GeneratedEventId.isExplicit(mutation.identity()) ? 1 : 0))
                .array();
    }

    /** {@code source} is the index of an earlier import, or {@link ImportConflictDetector#NEW}. */
    void add(int source, ByteBuffer fingerprint) throws IOException {
        long second = fingerprint.getLong();
        long hash = fingerprint.getLong();
        int action = fingerprint.getInt();
        byte ownId = fingerprint.get();
        Totals ofSource = totalsOf(source);
        ofSource.add(ownId == 1);
        ofSource.checksum += hash;
        sort.add(ByteBuffer.allocate(OWN_ID_AT + 1)
                .putLong(second)
                .putLong(hash + action)
                .putInt(source)
                .put(ownId)
                .array());
    }

    /** Ends the adding. */
    void compare() throws IOException {
        if (!totals.containsKey(ImportConflictDetector.NEW) || totals.size() == 1) {
            return;
        }
        Map<Integer, Count> inSecond = new HashMap<>();
        Map<Integer, Count> alike = new HashMap<>();
        Iterator<byte[]> entries = sort.sorted();
        for (byte[] next = entries.next(); next != null; ) {
            byte[] entry = next;
            next = entries.hasNext() ? entries.next() : null;
            int source = ByteBuffer.wrap(entry).getInt(SOURCE_AT);
            inSecond.computeIfAbsent(source, absent -> new Count()).add(entry[OWN_ID_AT] == 1);
            alike.computeIfAbsent(source, absent -> new Count()).add(entry[OWN_ID_AT] == 1);
            int firstDifference = next == null ? 0 : Arrays.mismatch(entry, 0, SOURCE_AT, next, 0, SOURCE_AT);
            if (firstDifference >= 0) {
                pairUp(alike, (earlier, pairs) -> earlier.alike += pairs);
                if (firstDifference < HASH_AT) {
                    pairUp(inSecond, (earlier, pairs) -> earlier.comparable += pairs);
                }
            }
        }
    }

    Result resultFor(int source) {
        Totals earlier = totalsOf(source);
        Totals added = totalsOf(ImportConflictDetector.NEW);
        if (earlier.checksum == added.checksum && earlier.pairsWith(added) > 1) {
            return new Result(added.events, true);
        }
        return new Result(earlier.alike, earlier.alike > 0 && 2 * earlier.alike >= earlier.comparable);
    }

    @Override
    public void close() throws IOException {
        sort.close();
    }

    /** Pairs the new events of one group with those of each earlier import, and empties the group. */
    private void pairUp(Map<Integer, Count> group, ObjLongConsumer<Totals> counter) {
        Count added = group.remove(ImportConflictDetector.NEW);
        if (added != null) {
            group.forEach((source, earlier) -> counter.accept(totalsOf(source), earlier.pairsWith(added)));
        }
        group.clear();
    }

    private Totals totalsOf(int source) {
        return totals.computeIfAbsent(source, absent -> new Totals());
    }
}
