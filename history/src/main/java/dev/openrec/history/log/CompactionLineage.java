package dev.openrec.history.log;

import dev.openrec.history.files.FileLocation;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A history file and, if a compaction made it, the files that it holds end to end, each with its own lineage. Whoever
 * has read some of those needs only the rest.
 *
 * @param length the bytes that it takes in the file that holds it
 */
public record CompactionLineage(HistoryFile file, long length, List<CompactionLineage> parts) {
    /** Of a file that no compaction made. */
    public static CompactionLineage unmerged(HistoryFile file) {
        return new CompactionLineage(file, file.size(), List.of());
    }

    public static CompactionLineage of(FileLocation history, HistoryFile file) throws IOException {
        return MergedFileManifest.of(history.resolve(file.path()).parent(), file.name(), file.size())
                .map(note -> new CompactionLineage(file, file.size(), partsOf(note.merged(), file)))
                .orElse(unmerged(file));
    }

    /** The file, and all that it holds at any depth. */
    public Stream<HistoryFile> files() {
        return Stream.concat(Stream.of(file), parts.stream().flatMap(CompactionLineage::files));
    }

    /** The files as their writers left them. */
    public Stream<HistoryFile> originals() {
        return parts.isEmpty() ? Stream.of(file) : parts.stream().flatMap(CompactionLineage::originals);
    }

    public boolean isCoveredBy(Predicate<HistoryFile> known) {
        return known.test(file) || (!parts.isEmpty() && parts.stream().allMatch(part -> part.isCoveredBy(known)));
    }

    /** The lines of this file that none of the known files has. */
    public List<HistoryFileSlice> slicesNotIn(Predicate<HistoryFile> known, FileLocation history) {
        List<HistoryFileSlice> slices = new ArrayList<>();
        addRangesNotIn(known, 0, (from, to) -> slices.add(HistoryFileSlice.between(history, file, from, to)));
        return slices;
    }

    private void addRangesNotIn(Predicate<HistoryFile> known, long offset, BiConsumer<Long, Long> ranges) {
        if (files().noneMatch(known)) {
            if (length > 0) {
                ranges.accept(offset, offset + length);
            }
        } else if (!known.test(file)) {
            long start = offset;
            for (CompactionLineage part : parts) {
                part.addRangesNotIn(known, start, ranges);
                start += part.length;
            }
        }
    }

    private static List<CompactionLineage> partsOf(MergedFileManifest.Part merged, HistoryFile sibling) {
        return merged.parts().stream()
                .map(part -> new CompactionLineage(
                        sibling.sibling(part.name(), part.size(), part.modifiedMillis()),
                        part.length(),
                        partsOf(part, sibling)))
                .toList();
    }
}
