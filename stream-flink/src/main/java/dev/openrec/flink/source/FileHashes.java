package dev.openrec.flink.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.Digests;
import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.stores.history.HistoryFile;
import dev.openrec.stream.archive.KnownFiles;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;

/** Known files in 16 bytes each, since every checkpoint holds them all. Any thread may use it. */
final class FileHashes implements KnownFiles {
    private static final long NO_EPOCH = -1;
    private static final long FROM_STREAM = 1;

    /** From a hash of each path to a hash of its size and time, whose lowest bit is {@link #FROM_STREAM}. */
    private final Map<Long, Long> stamps = new ConcurrentHashMap<>();

    private volatile long epoch;

    FileHashes(byte[] stored) {
        ByteReader in = new ByteReader(stored);
        epoch = in.hasMore() ? in.fixed() : NO_EPOCH;
        while (in.hasMore()) {
            stamps.put(in.fixed(), in.fixed());
        }
    }

    byte[] toBytes() {
        ByteWriter out = new ByteWriter().fixed(epoch);
        stamps.forEach((path, stamp) -> out.fixed(path).fixed(stamp));
        return out.toBytes();
    }

    @Override
    public OptionalLong epoch() {
        return epoch == NO_EPOCH ? OptionalLong.empty() : OptionalLong.of(epoch);
    }

    @Override
    public void setEpoch(long epoch) {
        this.epoch = epoch;
    }

    @Override
    public boolean isEmpty() {
        return stamps.isEmpty();
    }

    @Override
    public boolean contains(HistoryFile file) {
        Long stamp = stamps.get(hash(file.path()));
        return stamp != null && (stamp & ~FROM_STREAM) == stampOf(file);
    }

    @Override
    public void put(HistoryFile file, Origin origin) {
        stamps.put(hash(file.path()), stampOf(file) | (origin == Origin.STREAM ? FROM_STREAM : 0));
    }

    @Override
    public void remove(HistoryFile file) {
        stamps.remove(hash(file.path()));
    }

    @Override
    public Missing keepOnly(List<HistoryFile> files) {
        Map<Long, Long> gone = new HashMap<>(stamps);
        files.forEach(file -> gone.remove(hash(file.path())));
        gone.keySet().forEach(stamps::remove);
        long fromStream = gone.values().stream()
                .filter(stamp -> (stamp & FROM_STREAM) != 0)
                .count();
        return new Missing(fromStream, gone.size() - fromStream);
    }

    private static long stampOf(HistoryFile file) {
        return hash(file.size() + " " + file.modifiedMillis()) & ~FROM_STREAM;
    }

    private static long hash(String text) {
        return ByteBuffer.wrap(Digests.md5().digest(text.getBytes(UTF_8))).getLong();
    }
}
