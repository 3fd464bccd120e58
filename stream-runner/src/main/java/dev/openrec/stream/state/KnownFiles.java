package dev.openrec.stream.state;

import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.stores.history.HistoryFile;
import dev.openrec.stores.history.Lineage;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** The history files whose every line the state has taken. */
public final class KnownFiles {
    private static final int PAGE = 10_000;

    private final Staged store;

    KnownFiles(Staged store) {
        this.store = store;
    }

    public boolean isEmpty() {
        return store.keys(Space.FILES.start(), Space.FILES.end(), 1).isEmpty();
    }

    /** False for a file that has changed since. */
    public boolean contains(HistoryFile file) {
        return Arrays.equals(store.get(keyOf(file.path())), stampOf(file));
    }

    public void add(HistoryFile file) {
        store.put(keyOf(file.path()), stampOf(file));
    }

    /** Takes a merged file in place of those that it holds. */
    public void add(Lineage read) {
        read.files().skip(1).forEach(held -> store.remove(keyOf(held.path())));
        add(read.file());
    }

    /** Forgets the files that are not among these, and returns how many they were. */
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
