package dev.openrec.stream.state;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.stores.history.HistoryFile;
import dev.openrec.stream.archive.KnownFiles;
import dev.openrec.stream.archive.KnownFiles.FolderVersion;
import dev.openrec.stream.records.Space;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** A key for each known file. */
final class StagedFiles implements KnownFiles {
    private static final int PAGE = 10_000;
    private static final byte[] FOLDER_VERSION =
            Space.BOOKMARK.key().text("folder version").toBytes();

    private final Staged store;

    StagedFiles(Staged store) {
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
        return store.keys(Space.FILES.start(), Space.FILES.end(), 1).isEmpty();
    }

    @Override
    public boolean contains(HistoryFile file) {
        byte[] stored = store.get(keyOf(file.path()));
        return stored != null && Arrays.equals(stored, stampOf(file, originIn(stored)));
    }

    @Override
    public void put(HistoryFile file, Origin origin) {
        store.put(keyOf(file.path()), stampOf(file, origin));
    }

    @Override
    public void remove(HistoryFile file) {
        store.remove(keyOf(file.path()));
    }

    @Override
    public Missing keepOnly(List<HistoryFile> files) {
        Set<String> paths = files.stream().map(HistoryFile::path).collect(Collectors.toSet());
        long reproducible = 0;
        long imported = 0;
        Staged.Scan known = store.scan(Space.FILES.start(), Space.FILES.end());
        for (List<byte[]> page = known.next(PAGE); !page.isEmpty(); page = known.next(PAGE)) {
            for (byte[] key : page) {
                if (!paths.contains(Space.within(key).text())) {
                    if (originIn(requireNonNull(store.get(key))) == Origin.REPRODUCIBLE) {
                        reproducible++;
                    } else {
                        imported++;
                    }
                    store.remove(key);
                }
            }
        }
        return new Missing(reproducible, imported);
    }

    private static byte[] keyOf(String path) {
        return Space.FILES.key().text(path).toBytes();
    }

    private static Origin originIn(byte[] stamp) {
        return new ByteReader(stamp).flag() ? Origin.REPRODUCIBLE : Origin.IMPORTED;
    }

    private static byte[] stampOf(HistoryFile file, Origin origin) {
        return new ByteWriter()
                .flag(origin == Origin.REPRODUCIBLE)
                .number(file.size())
                .number(file.modifiedMillis())
                .toBytes();
    }
}
