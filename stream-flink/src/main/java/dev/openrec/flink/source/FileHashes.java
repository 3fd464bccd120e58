package dev.openrec.flink.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.Digests;
import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.stores.history.HistoryFile;
import dev.openrec.stream.archive.KnownFiles;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** Known files in 16 bytes each, since every checkpoint holds them all. Any thread may use it. */
final class FileHashes implements KnownFiles {
    /** From a hash of each path to one of its size and time. */
    private final Map<Long, Long> stamps = new ConcurrentHashMap<>();

    FileHashes(byte[] stored) {
        for (ByteReader in = new ByteReader(stored); in.hasMore(); ) {
            stamps.put(in.fixed(), in.fixed());
        }
    }

    byte[] toBytes() {
        ByteWriter out = new ByteWriter();
        stamps.forEach((path, stamp) -> out.fixed(path).fixed(stamp));
        return out.toBytes();
    }

    @Override
    public boolean isEmpty() {
        return stamps.isEmpty();
    }

    @Override
    public boolean contains(HistoryFile file) {
        return Objects.equals(stamps.get(hash(file.path())), stampOf(file));
    }

    @Override
    public void add(HistoryFile file) {
        stamps.put(hash(file.path()), stampOf(file));
    }

    @Override
    public void remove(HistoryFile file) {
        stamps.remove(hash(file.path()));
    }

    @Override
    public long keepOnly(List<HistoryFile> files) {
        int before = stamps.size();
        stamps.keySet().retainAll(files.stream().map(file -> hash(file.path())).collect(Collectors.toSet()));
        return (long) before - stamps.size();
    }

    private static long stampOf(HistoryFile file) {
        return hash(file.size() + " " + file.modifiedMillis());
    }

    private static long hash(String text) {
        return ByteBuffer.wrap(Digests.md5().digest(text.getBytes(UTF_8))).getLong();
    }
}
