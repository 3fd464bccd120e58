package dev.openrec.stream.replay;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.message.EntityType;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.TextLine;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.log.HistoryFile;
import dev.openrec.history.log.HistoryFileSlice;
import dev.openrec.history.log.HistoryListing;
import dev.openrec.history.log.HistorySliceReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The files that a replay sends: users, then items, then events. Files of one type are sorted by name, and so by day.
 */
record ReplayInputFiles(List<TypedFile> files) {
    /** {@code type} applies to the file's bare messages, which have no envelope that names their type. */
    record TypedFile(HistoryFileSlice slice, EntityType type) {}

    /** Receives each line that is not blank. */
    interface LineHandler {
        void accept(TextLine line, EntityType typeIfBare, String place);
    }

    /** Lists a file, or the files of a folder. For a data folder, lists only its history. */
    static ReplayInputFiles in(FileLocation source, EntityType typeIfBare) {
        try {
            if (!source.exists()) {
                throw new OpenrecException("Nothing was sent: there is no file or folder " + source);
            }
            if (source.isLocal() && !source.file().isFile() && !source.file().isDirectory()) {
                throw new OpenrecException(
                        "Nothing was sent: " + source + " is not a plain file, and replay reads its input twice.");
            }
            List<HistoryFile> found = new ArrayList<>();
            boolean folder = source.isFolder();
            FileLocation root =
                    folder && source.resolve(DataFolder.HISTORY).exists() ? source.resolve(DataFolder.HISTORY) : source;
            if (folder) {
                HistoryListing.collect(root.parent(), root.name(), found);
            } else {
                found.add(HistoryFile.at(root));
            }
            return new ReplayInputFiles(found.stream()
                    .map(file -> new TypedFile(
                            HistoryFileSlice.whole(root.parent(), file),
                            tableOf(root.parent().resolve(file.path())).orElse(typeIfBare)))
                    .sorted(Comparator.comparing(TypedFile::type))
                    .toList());
        } catch (IOException | IllegalArgumentException e) {
            throw OpenrecException.because("Nothing was sent: cannot read " + source, e);
        }
    }

    void forEachLine(LineHandler handler) {
        for (TypedFile file : files) {
            try (HistorySliceReader lines = new HistorySliceReader(file.slice())) {
                TextLine first = lines.nextLine();
                Optional.ofNullable(first)
                        .flatMap(TextLine::jsonDocumentProblem)
                        .ifPresent(problem -> {
                            throw new OpenrecException(
                                    "Nothing was sent: " + file.slice().file().path() + " " + problem);
                        });
                for (TextLine line = first; line != null; line = lines.nextLine()) {
                    handler.accept(line, file.type(), lines.place());
                }
            }
        }
    }

    /** Returns the type that a history path names, as in {@code event/dt=2024-01-01/part}. */
    private static Optional<EntityType> tableOf(FileLocation file) {
        Matcher table = Pattern.compile("/([a-z]+)/dt=[^/]*/").matcher(file.text());
        return table.results().reduce((first, last) -> last).flatMap(match -> EntityType.fromLabel(match.group(1)));
    }
}
