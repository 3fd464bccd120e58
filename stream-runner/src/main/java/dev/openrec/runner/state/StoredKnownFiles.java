package dev.openrec.runner.state;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.history.log.HistoryFile;
import dev.openrec.stream.folder.KnownHistoryFiles;
import dev.openrec.stream.folder.KnownHistoryFiles.FolderVersion;
import dev.openrec.stream.state.StateKeyPrefix;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** A key for each known file. */
final class StoredKnownFiles implements KnownHistoryFiles {
    private static final int PAGE = 10_000;
    private static final byte[] FOLDER_VERSION =
            StateKeyPrefix.METADATA.key().text("folder version").toBytes();

    private final BufferedStateStore store;

    StoredKnownFiles(BufferedStateStore store) {
        this.store = store;
    }

    @Override
    public Optional<FolderVersion> folderVersion() {
        return Optional.ofNullable(store.get(FOLDER_VERSION))
                .map(ByteReader::new)
                .map(FolderVersion::read);
    }

    @Override
    public void setFolderVersion(FolderVersion version) {
        store.put(FOLDER_VERSION, version.write(new ByteWriter()).toBytes());
    }

    @Override
    public boolean isEmpty() {
        return store.keys(StateKeyPrefix.FILES.start(), StateKeyPrefix.FILES.end(), 1)
                .isEmpty();
    }

    @Override
    public boolean contains(HistoryFile file) {
        byte[] stored = store.get(keyOf(file.path()));
        return stored != null && Arrays.equals(stored, stampOf(file, originIn(stored)));
    }

    @Override
    public void put(HistoryFile file, FileSource origin) {
        store.put(keyOf(file.path()), stampOf(file, origin));
    }

    @Override
    public void remove(HistoryFile file) {
        store.remove(keyOf(file.path()));
    }

    @Override
    public MissingCounts retainOnly(List<HistoryFile> files) {
        Set<String> paths = files.stream().map(HistoryFile::path).collect(Collectors.toSet());
        long reproducible = 0;
        long imported = 0;
        BufferedStateStore.Scan known = store.scan(StateKeyPrefix.FILES.start(), StateKeyPrefix.FILES.end());
        for (List<byte[]> page = known.next(PAGE); !page.isEmpty(); page = known.next(PAGE)) {
            for (byte[] key : page) {
                if (!paths.contains(StateKeyPrefix.readerAfterPrefix(key).text())) {
                    if (originIn(requireNonNull(store.get(key))) == FileSource.REPRODUCIBLE) {
                        reproducible++;
                    } else {
                        imported++;
                    }
                    store.remove(key);
                }
            }
        }
        return new MissingCounts(reproducible, imported);
    }

    private static byte[] keyOf(String path) {
        return StateKeyPrefix.FILES.key().text(path).toBytes();
    }

    private static FileSource originIn(byte[] stamp) {
        return new ByteReader(stamp).flag() ? FileSource.REPRODUCIBLE : FileSource.IMPORTED;
    }

    private static byte[] stampOf(HistoryFile file, FileSource origin) {
        return new ByteWriter()
                .flag(origin == FileSource.REPRODUCIBLE)
                .number(file.size())
                .number(file.modifiedMillis())
                .toBytes();
    }
}
