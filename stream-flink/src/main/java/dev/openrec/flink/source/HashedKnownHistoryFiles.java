package dev.openrec.flink.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.Digests;
import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.history.log.HistoryFile;
import dev.openrec.stream.folder.KnownHistoryFiles;
import dev.openrec.stream.folder.KnownHistoryFiles.FolderVersion;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Stores each known file as 16 bytes of hashes, since every checkpoint holds them all. This class is thread-safe. */
final class HashedKnownHistoryFiles implements KnownHistoryFiles {

    private static final long REPRODUCIBLE_BIT = 1;

    /**
     * Maps the hash of each path to a hash of the file's size and time, whose lowest bit is {@link #REPRODUCIBLE_BIT}.
     */
    private final Map<Long, Long> stamps = new ConcurrentHashMap<>();

    private volatile @Nullable FolderVersion version;

    HashedKnownHistoryFiles(byte[] stored) {
        ByteReader in = new ByteReader(stored);
        version = in.hasMore() ? FolderVersion.read(in) : null;
        while (in.hasMore()) {
            stamps.put(in.fixed(), in.fixed());
        }
    }

    byte[] toBytes() {
        ByteWriter out = requireNonNullElse(version, new FolderVersion(0, 0)).write(new ByteWriter());
        stamps.forEach((path, stamp) -> out.fixed(path).fixed(stamp));
        return out.toBytes();
    }

    @Override
    public Optional<FolderVersion> folderVersion() {
        return Optional.ofNullable(version);
    }

    @Override
    public void setFolderVersion(FolderVersion version) {
        this.version = version;
    }

    @Override
    public boolean isEmpty() {
        return stamps.isEmpty();
    }

    @Override
    public boolean contains(HistoryFile file) {
        Long stamp = stamps.get(hash(file.path()));
        return stamp != null && (stamp & ~REPRODUCIBLE_BIT) == stampOf(file);
    }

    @Override
    public void put(HistoryFile file, FileSource source) {
        stamps.put(hash(file.path()), stampOf(file) | (source == FileSource.REPRODUCIBLE ? REPRODUCIBLE_BIT : 0));
    }

    @Override
    public void remove(HistoryFile file) {
        stamps.remove(hash(file.path()));
    }

    @Override
    public MissingCounts retainOnly(List<HistoryFile> files) {
        Map<Long, Long> gone = new HashMap<>(stamps);
        files.forEach(file -> gone.remove(hash(file.path())));
        gone.keySet().forEach(stamps::remove);
        long reproducible = gone.values().stream()
                .filter(stamp -> (stamp & REPRODUCIBLE_BIT) != 0)
                .count();
        return new MissingCounts(reproducible, gone.size() - reproducible);
    }

    private static long stampOf(HistoryFile file) {
        return hash(file.size() + " " + file.modifiedMillis()) & ~REPRODUCIBLE_BIT;
    }

    private static long hash(String text) {
        return ByteBuffer.wrap(Digests.md5().digest(text.getBytes(UTF_8))).getLong();
    }
}
