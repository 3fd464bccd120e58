package dev.openrec.stream.state;

import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.stores.history.HistoryFile;
import dev.openrec.stream.archive.KnownFiles;
import dev.openrec.stream.records.Space;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** A key for each known file. */
final class StagedFiles implements KnownFiles {
    private static final int PAGE = 10_000;

    private final Staged store;

    StagedFiles(Staged store) {
        this.store = store;
    }

    @Override
    public boolean isEmpty() {
        return store.keys(Space.FILES.start(), Space.FILES.end(), 1).isEmpty();
    }

    @Override
    public boolean contains(HistoryFile file) {
        return Arrays.equals(store.get(keyOf(file.path())), stampOf(file));
    }

    @Override
    public void add(HistoryFile file) {
        store.put(keyOf(file.path()), stampOf(file));
    }

    @Override
    public void remove(HistoryFile file) {
        store.remove(keyOf(file.path()));
    }

    @Override
    public long keepOnly(List<HistoryFile> files) {
        Set<String> paths = files.stream().map(HistoryFile::path).collect(Collectors.toSet());
        long gone = 0;
        Staged.Scan known = store.scan(Space.FILES.start(), Space.FILES.end());
        for (List<byte[]> page = known.next(PAGE); !page.isEmpty(); page = known.next(PAGE)) {
            for (byte[] key : page) {
                if (!paths.contains(Space.within(key).text())) {
                    store.remove(key);
                    gone++;
                }
            }
        }
        return gone;
    }

    private static byte[] keyOf(String path) {
        return Space.FILES.key().text(path).toBytes();
    }

    private static byte[] stampOf(HistoryFile file) {
        return new ByteWriter()
                .number(file.size())
                .number(file.modifiedMillis())
                .toBytes();
    }
}
