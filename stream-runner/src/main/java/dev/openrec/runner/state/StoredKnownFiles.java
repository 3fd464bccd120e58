package dev.openrec.runner.state;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.store.StateKeyPrefix;
import dev.openrec.history.log.HistoryFile;
import dev.openrec.stream.folder.KnownHistoryFiles;
import dev.openrec.stream.folder.KnownHistoryFiles.FolderVersion;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Records in the light engine's state which history files it has read, with one key for each file. */
final class StoredKnownFiles implements KnownHistoryFiles {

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
        return store.scan(StateKeyPrefix.FILES).nextEntries(1).isEmpty();
    }

    @Override
    public boolean contains(HistoryFile file) {
        byte[] stored = store.get(keyOf(file.path()));
        return stored != null && Arrays.equals(stored, stampOf(file, sourceIn(stored)));
    }

    @Override
    public void put(HistoryFile file, FileSource source) {
        store.put(keyOf(file.path()), stampOf(file, source));
    }

    @Override
    public void remove(HistoryFile file) {
        store.remove(keyOf(file.path()));
    }

    @Override
    public MissingCounts retainOnly(List<HistoryFile> files) {
        Set<String> paths = files.stream().map(HistoryFile::path).collect(Collectors.toSet());
        List<FileSource> missing = new ArrayList<>();
        store.scan(StateKeyPrefix.FILES).forEach(known -> {
            if (!paths.contains(StateKeyPrefix.readerAfterPrefix(known.key()).text())) {
                missing.add(sourceIn(requireNonNull(known.value())));
                store.remove(known.key());
            }
        });
        return new MissingCounts(
                Collections.frequency(missing, FileSource.REPRODUCIBLE),
                Collections.frequency(missing, FileSource.IMPORTED));
    }

    private static byte[] keyOf(String path) {
        return StateKeyPrefix.FILES.key().text(path).toBytes();
    }

    private static FileSource sourceIn(byte[] stamp) {
        return new ByteReader(stamp).flag() ? FileSource.REPRODUCIBLE : FileSource.IMPORTED;
    }

    private static byte[] stampOf(HistoryFile file, FileSource source) {
        return new ByteWriter()
                .flag(source == FileSource.REPRODUCIBLE)
                .number(file.size())
                .number(file.modifiedMillis())
                .toBytes();
    }
}
