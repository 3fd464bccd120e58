package dev.openrec.ingest.search;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.OutageException;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.TextLine;
import dev.openrec.history.log.HistoryFile;
import dev.openrec.history.log.HistoryFileSlice;
import dev.openrec.history.log.HistorySliceReader;
import dev.openrec.history.tables.HistoryLineFetcher.LineInFile;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** The line numbers of some places in history. Finding them reads each file up to its last place, without parsing. */
public final class HistoryLineNumbers {
    private final Map<LineInFile, Long> numbers = new ConcurrentHashMap<>();

    HistoryLineNumbers(FileLocation history, List<LineInFile> places) {
        Map<HistoryFile, List<LineInFile>> placesByFile = places.stream()
                .distinct()
                .sorted(Comparator.comparingLong(LineInFile::offset))
                .collect(Collectors.groupingBy(LineInFile::file));
        ParallelVisits.forEach(
                placesByFile.entrySet(),
                file -> count(HistoryFileSlice.whole(history, file.getKey()), file.getValue()));
    }

    /** Counts from 1. The place must be one of those that were given to the constructor. */
    public long of(LineInFile place) {
        return requireNonNull(numbers.get(place));
    }

    private void count(HistoryFileSlice file, List<LineInFile> placesInOrder) {
        try (HistorySliceReader reader = new HistorySliceReader(file)) {
            for (LineInFile place : placesInOrder) {
                TextLine line = reader.nextLine();
                while (line != null && reader.lineStart() < place.offset()) {
                    line = reader.nextLine();
                }
                if (line == null) {
                    throw new OutageException("The history file "
                            + file.folder().resolve(file.file().path()) + " changed while it was read");
                }
                numbers.put(place, line.number());
            }
        }
    }
}
