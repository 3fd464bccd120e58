package dev.openrec.stream.fake;

import dev.openrec.history.log.HistoryFile;
import dev.openrec.stream.folder.KnownHistoryFiles;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A state's known history files, without a state. */
public final class InMemoryKnownFiles implements KnownHistoryFiles {
    private final Map<HistoryFile, FileSource> files = new HashMap<>();
    private FolderVersion version;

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
        return files.isEmpty();
    }

    @Override
    public boolean contains(HistoryFile file) {
        return files.containsKey(file);
    }

    @Override
    public void put(HistoryFile file, FileSource source) {
        files.put(file, source);
    }

    @Override
    public void remove(HistoryFile file) {
        files.remove(file);
    }

    @Override
    public MissingCounts retainOnly(List<HistoryFile> present) {
        List<FileSource> missing = files.keySet().stream()
                .filter(file -> !present.contains(file))
                .map(files::get)
                .toList();
        files.keySet().retainAll(present);
        return new MissingCounts(
                Collections.frequency(missing, FileSource.REPRODUCIBLE),
                Collections.frequency(missing, FileSource.IMPORTED));
    }
}
