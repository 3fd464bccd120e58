package dev.openrec.history.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.Digests;
import dev.openrec.core.ProgressListener;
import dev.openrec.history.folder.DataFolder;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * The imported files that a history came from.
 *
 * @param files those that it has whole, in order of name
 * @param partial those of which it has only some, as after a killed import
 * @param otherFiles how many of history's files, as their writers left them, the whole ones do not account for
 */
public record ImportProvenance(List<ImportedFile> files, List<ImportedFile> partial, long otherFiles) {

    public static ImportProvenance of(DataFolder data, HistoryListing history, ProgressListener progress)
            throws IOException {
        Set<String> originals = new HashSet<>();
        for (HistoryFile file : history.files()) {
            // What an undo leaves behind holds no record of its own.
            CompactionLineage.of(history.folder(), file)
                    .originals()
                    .filter(original -> !HistoryAppender.wasWrittenBy("undo", original))
                    .forEach(original -> originals.add(original.path()));
        }
        Set<String> others = new HashSet<>(originals);
        Comparator<ImportedFile> byName =
                Comparator.comparing(ImportedFile::name).thenComparing(ImportedFile::sha256);
        Set<ImportedFile> files = new TreeSet<>(byName);
        Set<ImportedFile> partial = new TreeSet<>(byName);
        for (ImportRecord receipt : ImportRecord.allIn(data, progress).values()) {
            if (originals.containsAll(receipt.history())) {
                files.addAll(receipt.files());
                receipt.history().forEach(others::remove);
            } else if (receipt.history().stream().anyMatch(originals::contains)) {
                partial.addAll(receipt.files());
            }
        }
        partial.removeAll(files);
        return new ImportProvenance(List.copyOf(files), List.copyOf(partial), others.size());
    }

    /** Of the files as {@code sha256sum} lists them. */
    public String sha256() {
        return Digests.sha256Of(files.stream()
                .map(ImportedFile::line)
                .collect(Collectors.joining())
                .getBytes(UTF_8));
    }
}
