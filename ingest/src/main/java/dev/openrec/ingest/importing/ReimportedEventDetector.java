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
 * Detects whether an earlier import contains the new event rows under different ids. It receives only the events whose
 * id the other side lacks. Two such events are alike if they have the same user, item, action and second.
 *
 * <p>Distinct events are sometimes alike by chance, especially if times are whole days. The rows are therefore treated
 * as duplicates in only two cases: at least half of the events are alike within the seconds where both sides have
 * events, or the two sides differ only in their actions.
 */
final class ReimportedEventDetector implements Closeable {
    // Layout of a sort entry: epoch second, hash of user, item and action, import index, 1 if the id is explicit.
    private static final int HASH_AT = Long.BYTES;
    private static final int IMPORT_AT = HASH_AT + Long.BYTES;
    private static final int EXPLICIT_ID_AT = IMPORT_AT + Integer.BYTES;

    private final ExternalSort sort;
    private final MessageDigest md5 = Digests.md5();
    private final Map<Integer, Totals> totals = new HashMap<>();

    /** Counts the events of one import. */
    private static class Count {
        long events;
        long withGeneratedId;

        void add(byte[] sortEntry) {
            events++;
            withGeneratedId += sortEntry[EXPLICIT_ID_AT] == 1 ? 0 : 1;
        }

        /** Two events with explicit ids are different events, so each pair must include a generated id. */
        long pairsWith(Count other) {
            return Math.min(Math.min(events, other.events), withGeneratedId + other.withGeneratedId);
        }
    }

    private static final class Totals extends Count {
        /** The sum of the hashes of each event's user, item and second. */
        long checksum;

        /** The most pairs with new events that there could be, given the seconds in which both sides have events. */
        long comparable;

        long alike;
    }

    /** How many new rows are like those of one earlier import, and whether the rows are treated as duplicates. */
    record Result(long rows, boolean areDuplicates) {}

    ReimportedEventDetector(File scratch) throws IOException {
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

    /** {@code importIndex} is the index of an earlier import, or {@link ImportConflictDetector#NEW}. */
    void add(int importIndex, ByteBuffer fingerprint) throws IOException {
        long second = fingerprint.getLong();
        long hash = fingerprint.getLong();
        int action = fingerprint.getInt();
        byte explicitId = fingerprint.get();
        byte[] entry = ByteBuffer.allocate(EXPLICIT_ID_AT + 1)
                .putLong(second)
                .putLong(hash + action)
                .putInt(importIndex)
                .put(explicitId)
                .array();
        sort.add(entry);
        Totals ofImport = totalsOf(importIndex);
        ofImport.add(entry);
        ofImport.checksum += hash;
    }

    /** Compares the new events with those of each earlier import. Nothing may be added afterwards. */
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
            int importIndex = ByteBuffer.wrap(entry).getInt(IMPORT_AT);
            inSecond.computeIfAbsent(importIndex, absent -> new Count()).add(entry);
            alike.computeIfAbsent(importIndex, absent -> new Count()).add(entry);
            int firstDifference = next == null ? 0 : Arrays.mismatch(entry, 0, IMPORT_AT, next, 0, IMPORT_AT);
            if (firstDifference >= 0) {
                pairUp(alike, (earlier, pairs) -> earlier.alike += pairs);
                if (firstDifference < HASH_AT) {
                    pairUp(inSecond, (earlier, pairs) -> earlier.comparable += pairs);
                }
            }
        }
    }

    Result resultFor(int importIndex) {
        Totals earlier = totalsOf(importIndex);
        Totals added = totalsOf(ImportConflictDetector.NEW);
        if (earlier.checksum == added.checksum && earlier.pairsWith(added) > 1) {
            return new Result(added.events, /* areDuplicates= */ true);
        }
        return new Result(earlier.alike, earlier.alike > 0 && 2 * earlier.alike >= earlier.comparable);
    }

    @Override
    public void close() throws IOException {
        sort.close();
    }

    /** Pairs the group's new events with those of each earlier import, and then empties the group. */
    private void pairUp(Map<Integer, Count> group, ObjLongConsumer<Totals> counter) {
        Count added = group.remove(ImportConflictDetector.NEW);
        if (added != null) {
            group.forEach((importIndex, earlier) -> counter.accept(totalsOf(importIndex), earlier.pairsWith(added)));
        }
        group.clear();
    }

    private Totals totalsOf(int importIndex) {
        return totals.computeIfAbsent(importIndex, absent -> new Totals());
    }
}
