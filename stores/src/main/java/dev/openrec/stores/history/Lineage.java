package dev.openrec.stores.history;

import dev.openrec.stores.files.Location;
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
public record Lineage(HistoryFile file, long length, List<Lineage> parts) {
    /** Of a file that no compaction made. */
    public static Lineage plain(HistoryFile file) {
        return new Lineage(file, file.size(), List.of());
    }

    public static Lineage of(Location history, HistoryFile file) throws IOException {
        return MergeNote.of(history.resolve(file.path()).parent(), file.name(), file.size())
                .map(note -> new Lineage(file, file.size(), partsOf(note.merged(), file)))
                .orElse(plain(file));
    }

    /** The file, and all that it holds at any depth. */
    public Stream<HistoryFile> files() {
        return Stream.concat(Stream.of(file), parts.stream().flatMap(Lineage::files));
    }

    /** The files as their writers left them. */
    public Stream<HistoryFile> originals() {
        return parts.isEmpty() ? Stream.of(file) : parts.stream().flatMap(Lineage::originals);
    }

    public boolean isCoveredBy(Predicate<HistoryFile> known) {
        return known.test(file) || (!parts.isEmpty() && parts.stream().allMatch(part -> part.isCoveredBy(known)));
    }

    /** The lines of this file that none of the known files has. */
    public List<Slice> beyond(Predicate<HistoryFile> known, Location history) {
        List<Slice> slices = new ArrayList<>();
        addBeyond(known, 0, (from, to) -> slices.add(Slice.between(history, file, from, to)));
        return slices;
    }

    private void addBeyond(Predicate<HistoryFile> known, long offset, BiConsumer<Long, Long> ranges) {
        if (files().noneMatch(known)) {
            if (length > 0) {
                ranges.accept(offset, offset + length);
            }
        } else if (!known.test(file)) {
            long start = offset;
            for (Lineage part : parts) {
                part.addBeyond(known, start, ranges);
                start += part.length;
            }
        }
    }

    private static List<Lineage> partsOf(MergeNote.Part merged, HistoryFile sibling) {
        return merged.parts().stream()
                .map(part -> new Lineage(
                        sibling.sibling(part.name(), part.size(), part.modifiedMillis()),
                        part.length(),
                        partsOf(part, sibling)))
                .toList();
    }
}
