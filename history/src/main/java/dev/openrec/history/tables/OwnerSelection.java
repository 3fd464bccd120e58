package dev.openrec.history.tables;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.history.files.PeekingIterator;
import dev.openrec.history.sorted.SortedEntry;
import dev.openrec.history.sorted.SortedTableReader;
import java.io.Serializable;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Selects a part of a generation by the owners of its keys. An owner is an id whose {@link BucketHash} decides the
 * bucket: that of an entity, of a profile, of a scene, or of an event set's user.
 */
public sealed interface OwnerSelection extends Serializable {
    static OwnerSelection all() {
        return new HashRange(0, BucketHash.RANGE);
    }

    boolean contains(String owner);

    default boolean contains(EntityRef entity) {
        return contains(BucketHash.ownerOf(entity));
    }

    /** Returns the numbers of the buckets that can hold a selected owner. */
    BitSet bucketsAmong(int buckets);

    /** Returns a selection that is the same within one bucket, and may be quicker to scan there. */
    OwnerSelection within(int bucket, int buckets);

    /** Returns, in order, the entries whose keys start with {@code section} followed by the text of a selected owner. */
    PeekingIterator<SortedEntry> scan(SortedTableReader table, byte[] section);

    /** The owners whose hash lies in one range, which continues at 0 if it passes the last hash. */
    record HashRange(long start, long width) implements OwnerSelection {
        /** Up to this many entries of an owner, reading past them is cheaper than seeking. */
        private static final int MAX_SKIPPED_ENTRIES = 200;

        @Override
        public boolean contains(String owner) {
            return width == BucketHash.RANGE || Math.floorMod(BucketHash.of(owner) - start, BucketHash.RANGE) < width;
        }

        @Override
        public BitSet bucketsAmong(int buckets) {
            BitSet touched = new BitSet();
            // A hash beyond the last one gives a bucket beyond the last one.
            IntStream.rangeClosed(BucketHash.bucketOf(start, buckets), BucketHash.bucketOf(start + width - 1, buckets))
                    .forEach(bucket -> touched.set(bucket % buckets));
            return touched;
        }

        @Override
        public OwnerSelection within(int bucket, int buckets) {
            return this;
        }

        @Override
        public PeekingIterator<SortedEntry> scan(SortedTableReader table, byte[] section) {
            PeekingIterator<SortedEntry> all = table.scan(section);
            return width == BucketHash.RANGE
                    ? all
                    : new PeekingIterator<>() {
                        private PeekingIterator<SortedEntry> entries = all;

                        @Override
                        protected @Nullable SortedEntry computeNext() {
                            while (entries.hasNext()) {
                                SortedEntry entry = entries.next();
                                ByteReader key = new ByteReader(entry.key(), section.length);
                                if (contains(key.text())) {
                                    return entry;
                                }
                                skipPast(Arrays.copyOf(entry.key(), key.position()));
                            }
                            return null;
                        }

                        private void skipPast(byte[] owner) {
                            for (int skipped = 0;
                                    entries.hasNext() && entries.peek().hasPrefix(owner);
                                    skipped++) {
                                if (skipped == MAX_SKIPPED_ENTRIES) {
                                    // UTF-8 has no byte 0xFF, so the last byte does not overflow.
                                    owner[owner.length - 1]++;
                                    entries = table.scan(section, owner);
                                    return;
                                }
                                entries.next();
                            }
                        }
                    };
        }
    }

    /** The owners in a set, each of which is looked up. */
    record Listed(Set<String> owners) implements OwnerSelection {
        @Override
        public boolean contains(String owner) {
            return owners.contains(owner);
        }

        @Override
        public BitSet bucketsAmong(int buckets) {
            BitSet touched = new BitSet();
            owners.forEach(owner -> touched.set(BucketHash.bucketOf(BucketHash.of(owner), buckets)));
            return touched;
        }

        @Override
        public OwnerSelection within(int bucket, int buckets) {
            return new Listed(owners.stream()
                    .filter(owner -> BucketHash.bucketOf(BucketHash.of(owner), buckets) == bucket)
                    .collect(Collectors.toSet()));
        }

        @Override
        public PeekingIterator<SortedEntry> scan(SortedTableReader table, byte[] section) {
            return PeekingIterator.flatMapping(
                    owners.stream()
                            .map(owner ->
                                    new ByteWriter().raw(section).text(owner).toBytes())
                            .sorted(Arrays::compareUnsigned)
                            .iterator(),
                    table::scan);
        }
    }
}
