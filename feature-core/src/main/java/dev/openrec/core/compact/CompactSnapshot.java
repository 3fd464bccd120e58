package dev.openrec.core.compact;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.feature.FeatureValueCodec;
import dev.openrec.core.feature.ResultTimeline;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * A small binary companion of a snapshot in Redis, from which a reader computes the entity's features at a later time. It
 * has a {@link Header}, the {@link WindowTallies}, an entry for each feature that is not computed from those, and a checksum.
 */
public final class CompactSnapshot {
    /** A {@link Header} takes at most this many bytes. */
    public static final int MAX_HEADER_BYTES = 64;

    private static final int FOREVER_MARK = -1;

    private final Header header;
    private final byte[] bytes;
    private final int bodyStart;

    /**
     * The fields that say whether a compact snapshot can be used.
     *
     * @param revision that of the snapshot that was written with it
     * @param definitionsId see {@link PublishedDefinitions#idOf}
     * @param renewalTime when a writer should write the entity again to keep all of its features current, or {@link
     *     ResultTimeline#FOREVER}
     * @param bucketsExactUntil the last second at which the buckets of the snapshot's JSON give exact windows
     */
    public record Header(long revision, long definitionsId, long asOfTime, long renewalTime, long bucketsExactUntil) {
        /** Returns empty unless the bytes begin with a header of this format. */
        public static Optional<Header> parse(byte[] start) {
            return Optional.ofNullable(read(new ByteReader(start)));
        }

        private static @Nullable Header read(ByteReader in) {
            try {
                if (in.tag() != PublishedDefinitions.FORMAT) {
                    return null;
                }
                long revision = in.number();
                long definitionsId = in.fixed();
                long asOfTime = in.number();
                return new Header(revision, definitionsId, asOfTime, readTime(in, asOfTime), readTime(in, asOfTime));
            } catch (IndexOutOfBoundsException cutShort) {
                return null;
            }
        }
    }

    private CompactSnapshot(Header header, byte[] bytes, int bodyStart) {
        this.header = header;
        this.bytes = bytes;
        this.bodyStart = bodyStart;
    }

    /** Returns the value to store in Redis, which ends with a CRC-32C of all that precedes it. */
    public static byte[] withRevision(byte[] withoutRevision, long revision) {
        byte[] start = new ByteWriter(16)
                .tag(PublishedDefinitions.FORMAT)
                .number(revision)
                .toBytes();
        ByteBuffer stored = ByteBuffer.allocate(start.length + withoutRevision.length + Integer.BYTES)
                .put(start)
                .put(withoutRevision);
        return stored.putInt(checksumOf(stored.array())).array();
    }

    /** Returns empty if the value is damaged, or has another format. */
    public static Optional<CompactSnapshot> parse(byte[] stored) {
        ByteReader in = new ByteReader(stored);
        Header header = Header.read(in);
        return header == null || ByteBuffer.wrap(stored).getInt(stored.length - Integer.BYTES) != checksumOf(stored)
                ? Optional.empty()
                : Optional.of(new CompactSnapshot(header, stored, in.position()));
    }

    public Header header() {
        return header;
    }

    /** Whether both have the same bytes. */
    public boolean isSameAs(CompactSnapshot other) {
        return Arrays.equals(bytes, other.bytes);
    }

    /** The layout must be that of the definitions that the header names. */
    public ValuesAtTime valuesAt(long clock, CompactLayout layout) {
        long asOfTime = header.asOfTime();
        ValuesAtTime values = new ValuesAtTime(Math.max(clock, asOfTime), layout);
        ByteReader in = new ByteReader(bytes, bodyStart);
        long lastTime = asOfTime - in.number();
        if (!layout.windows.isEmpty()) {
            values.computeWindows(
                    new WindowTallies(asOfTime, lastTime, requireNonNull(in.sized())), layout, feature -> true);
        }
        for (int feature = 0; feature < layout.features.size(); feature++) {
            switch (layout.features.get(feature).timeDependence()) {
                case NONE, FUNCTION -> values.set(feature, FeatureValueCodec.readValue(in), ResultTimeline.FOREVER);
                case RECENCY -> values.setRecency(feature, lastTime);
                case CUSTOM_WINDOW -> readTimeline(in, values, feature);
                case CATALOG_WINDOW -> {}
            }
        }
        return values;
    }

    /** Decodes only the one result that holds at the wanted time. See {@link CompactSnapshotWriter#addTimeline}. */
    private void readTimeline(ByteReader in, ValuesAtTime values, int feature) {
        long exactUntil = readTime(in, header.asOfTime());
        int resultAt = in.skipSized();
        for (long left = in.number(); left > 0; left--) {
            long from = readTime(in, header.asOfTime());
            int at = in.skipSized();
            if (from <= values.time()) {
                resultAt = at;
                exactUntil = from > exactUntil ? ResultTimeline.FOREVER : exactUntil;
            }
        }
        values.set(feature, FeatureValueCodec.readValue(new ByteReader(bytes, resultAt)), exactUntil);
    }

    /** Writes a time that is not before the as-of time, and may be {@link ResultTimeline#FOREVER}. */
    static ByteWriter writeTime(ByteWriter out, long time, long asOfTime) {
        return out.number(time == ResultTimeline.FOREVER ? FOREVER_MARK : time - asOfTime);
    }

    static long readTime(ByteReader in, long asOfTime) {
        long later = in.number();
        return later == FOREVER_MARK ? ResultTimeline.FOREVER : asOfTime + later;
    }

    private static int checksumOf(byte[] stored) {
        CRC32C checksum = new CRC32C();
        checksum.update(stored, 0, stored.length - Integer.BYTES);
        return (int) checksum.getValue();
    }
}
