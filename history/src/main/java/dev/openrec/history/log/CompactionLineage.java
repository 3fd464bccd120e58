package dev.openrec.history.log;

import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.TextLineReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A history file and, if compaction created it, the tree of files that were concatenated into it. A job that has
 * already read some of those files needs to read only the remaining byte ranges.
 *
 * @param length how many bytes this file occupies in the merged file that contains it
 */
public record CompactionLineage(HistoryFile file, long length, List<CompactionLineage> parts) {
    /**
     * Where the bytes of an earlier file are now.
     *
     * @param start the position in {@code file} of the earlier file's first line
     * @param droppedBytes the length of the byte order mark that compaction dropped from that line, or 0
     */
    public record Origin(HistoryFile file, long start, long droppedBytes) {
        /** Returns the position in {@link #file} of the line that started at this byte of the earlier file. */
        public long offsetOf(long lineStart) {
            return start + Math.max(0, lineStart - droppedBytes);
        }
    }

    /** Returns the lineage of a file that compaction did not create. */
    public static CompactionLineage unmerged(HistoryFile file) {
        return new CompactionLineage(file, file.size(), List.of());
    }

    public static CompactionLineage of(FileLocation history, HistoryFile file) throws IOException {
        return MergedFileManifest.of(history.resolve(file.path()).parent(), file.name(), file.size())
                .map(manifest -> new CompactionLineage(file, file.size(), partsOf(manifest.merged(), file.folder())))
                .orElse(unmerged(file));
    }

    /** Returns the lineage of each file in a partition folder, or nothing if the folder does not exist. */
    public static List<CompactionLineage> allIn(FileLocation history, String folder) throws IOException {
        List<HistoryFile> files = new ArrayList<>();
        if (history.resolve(folder).exists()) {
            HistoryListing.collect(history, folder, files);
        }
        List<CompactionLineage> lineages = new ArrayList<>();
        for (HistoryFile file : files) {
            lineages.add(of(history, file));
        }
        return lineages;
    }

    /** Returns this file and every file that was merged into it, at any depth. */
    public Stream<HistoryFile> files() {
        return Stream.concat(Stream.of(file), parts.stream().flatMap(CompactionLineage::files));
    }

    /** Returns the leaves of the tree: the files as an import or a stream wrote them. */
    public Stream<HistoryFile> originals() {
        return parts.isEmpty() ? Stream.of(file) : parts.stream().flatMap(CompactionLineage::originals);
    }

    /**
     * Returns this lineage without the files that a rewritten file has replaced. Their lines have moved, so a position in
     * one of them cannot be found through the lineage.
     */
    public CompactionLineage sinceRewrites() {
        return new CompactionLineage(
                file,
                length,
                file.isRewritten()
                        ? List.of()
                        : parts.stream().map(CompactionLineage::sinceRewrites).toList());
    }

    /** Finds this file, or one that was merged into it. */
    public Optional<Origin> originOf(HistoryFile wanted) {
        if (file.equals(wanted)) {
            return Optional.of(new Origin(file, 0, length < file.size() ? TextLineReader.BOM_BYTES : 0));
        }
        long start = 0;
        for (CompactionLineage part : parts) {
            Optional<Origin> inPart = part.originOf(wanted);
            if (inPart.isPresent()) {
                return Optional.of(new Origin(file, start + inPart.get().start, inPart.get().droppedBytes));
            }
            start += part.length;
        }
        return Optional.empty();
    }

    public boolean isCoveredBy(Predicate<HistoryFile> known) {
        return known.test(file) || (!parts.isEmpty() && parts.stream().allMatch(part -> part.isCoveredBy(known)));
    }

    /** Returns the ranges of this file that did not come from a {@code known} file. */
    public List<HistoryFileSlice> slicesNotIn(Predicate<HistoryFile> known, FileLocation history) {
        List<HistoryFileSlice> slices = new ArrayList<>();
        addRangesNotIn(known, 0, (from, to) -> slices.add(HistoryFileSlice.between(history, file, from, to)));
        return slices;
    }

    /** Returns the ranges of this file that came from the original files with these paths. */
    public List<HistoryFileSlice> slicesFrom(Set<String> paths, FileLocation history) {
        Set<HistoryFile> others =
                originals().filter(original -> !paths.contains(original.path())).collect(Collectors.toSet());
        return slicesNotIn(others::contains, history);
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

    private static List<CompactionLineage> partsOf(MergedFileManifest.Part merged, String folder) {
        return merged.parts().stream()
                .map(part -> new CompactionLineage(
                        new HistoryFile(folder + "/" + part.name(), part.size(), part.modifiedMillis()),
                        part.length(),
                        partsOf(part, folder)))
                .toList();
    }
}
