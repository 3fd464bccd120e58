package dev.openrec.history.log;

import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.StoredJson;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;

/**
 * Lies beside a merged file, and says what that holds. It is put there first, and counts only while the file is there
 * with its size. Its name ends in {@code .pending} until the files that were merged have been deleted.
 */
record MergedFileManifest(int format, long atMillis, String sha256, Part merged) {
    static final int FORMAT = 1;
    static final String MERGED_PREFIX = "part-compact-";

    /** It never says to delete the file: the sources may be damaged too, and the next job checks them. */
    static final String USE_SOURCES_ADVICE =
            "The files that it was merged from are all there, and count again if you move it out of the data folder. Keep it until a job has passed.";

    private static final String PENDING = ".pending";
    private static final String COMPLETED = ".json";

    /** A file of the same folder as it was then. {@code length} is what it takes in the merged file. */
    record Part(String name, long size, long modifiedMillis, long length, List<Part> parts) {
        static Part of(CompactionLineage lineage, long length) {
            HistoryFile file = lineage.file();
            return new Part(
                    file.name(),
                    file.size(),
                    file.modifiedMillis(),
                    length,
                    lineage.parts().stream()
                            .map(part -> of(part, part.length()))
                            .toList());
        }

        /** At any depth. */
        Stream<Part> held() {
            return parts.stream().flatMap(part -> Stream.concat(Stream.of(part), part.held()));
        }
    }

    static FileLocation pending(FileLocation folder, String merged) {
        return folder.resolve("_" + merged + PENDING);
    }

    static FileLocation completed(FileLocation folder, String merged) {
        return folder.resolve("_" + merged + COMPLETED);
    }

    /** The file that an entry is the note of, if it is one. */
    static Optional<String> mergedFileOf(String entry) {
        return Optional.of(entry)
                .filter(name -> name.startsWith("_" + MERGED_PREFIX) && (isPending(name) || name.endsWith(COMPLETED)))
                .map(name -> name.substring(1, name.lastIndexOf('.')));
    }

    static boolean isPending(String entry) {
        return entry.endsWith(PENDING);
    }

    /** Empty for a file that no compaction made, or that has been changed since. */
    static Optional<MergedFileManifest> of(FileLocation folder, String name, long size) throws IOException {
        if (!name.startsWith(MERGED_PREFIX)) {
            return Optional.empty();
        }
        // In this order, a note that is being renamed is not missed.
        for (FileLocation file : List.of(pending(folder, name), completed(folder, name))) {
            try {
                return Optional.of(StoredJson.read(file.readAll(), MergedFileManifest.class, FORMAT))
                        .filter(note -> note.merged().size() == size);
            } catch (FileNotFoundException absent) {
                // It may have the other name.
            } catch (IOException e) {
                throw new IOException("cannot read " + file + ": " + String.valueOf(e.getMessage()));
            }
        }
        return Optional.empty();
    }

    /** Those of a folder's entries that the merged file holds, as they are now. */
    List<FileStatus> sourcesAmong(Collection<FileStatus> entries) {
        Set<HistoryFile> held = merged.held()
                .map(part -> new HistoryFile("/" + part.name(), part.size(), part.modifiedMillis()))
                .collect(Collectors.toSet());
        return entries.stream()
                .filter(entry -> held.contains(HistoryFile.in("", entry)))
                .toList();
    }

    /** Whether every file that was merged is still there, unchanged. */
    boolean hasAllSourcesAmong(Collection<FileStatus> entries) {
        Set<String> there = sourcesAmong(entries).stream()
                .map(entry -> entry.getPath().getName())
                .collect(Collectors.toSet());
        return merged.parts().stream().map(Part::name).allMatch(there::contains);
    }
}
