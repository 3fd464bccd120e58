package dev.openrec.stream.replay;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.message.EntityType;
import dev.openrec.stores.files.Line;
import dev.openrec.stores.files.Location;
import dev.openrec.stores.folder.DataFolder;
import dev.openrec.stores.history.History;
import dev.openrec.stores.history.HistoryFile;
import dev.openrec.stores.history.Slice;
import dev.openrec.stores.history.SliceReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The files of a replay: users first, then items, then events, each in order of name and so of day. */
record ReplayFiles(List<Typed> files) {
    /** {@code type} is that of the file's bare messages. */
    record Typed(Slice slice, EntityType type) {}

    /** Takes each line that is not blank. */
    interface Sink {
        void accept(Line line, EntityType typeIfBare, String place);
    }

    /** A data folder stands for its history. */
    static ReplayFiles in(Location source, EntityType typeIfBare) {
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
            Location root =
                    folder && source.resolve(DataFolder.HISTORY).exists() ? source.resolve(DataFolder.HISTORY) : source;
            if (folder) {
                History.collect(root.parent(), root.name(), found);
            } else {
                found.add(HistoryFile.at(root));
            }
            return new ReplayFiles(found.stream()
                    .map(file -> new Typed(
                            Slice.whole(root.parent(), file),
                            tableOf(root.parent().resolve(file.path())).orElse(typeIfBare)))
                    .sorted(Comparator.comparing(Typed::type))
                    .toList());
        } catch (IOException | IllegalArgumentException e) {
            throw OpenrecException.because("Nothing was sent: cannot read " + source, e);
        }
    }

    void forEachLine(Sink sink) {
        for (Typed file : files) {
            try (SliceReader lines = new SliceReader(file.slice())) {
                Line first = lines.next();
                Optional.ofNullable(first).flatMap(Line::faultAsFirstMessage).ifPresent(fault -> {
                    throw new OpenrecException(
                            "Nothing was sent: " + file.slice().file().path() + " " + fault);
                });
                for (Line line = first; line != null; line = lines.next()) {
                    sink.accept(line, file.type(), lines.placeOf(line));
                }
            }
        }
    }

    /** For a path of history's shape: a table, a partition, and a file. */
    private static Optional<EntityType> tableOf(Location file) {
        Matcher table = Pattern.compile("/([a-z]+)/dt=[^/]*/").matcher(file.text());
        return table.results().reduce((first, last) -> last).flatMap(match -> EntityType.labelled(match.group(1)));
    }
}
