package dev.openrec.catalog.hive;

import dev.openrec.core.OpenrecException;
import dev.openrec.stores.files.Location;
import dev.openrec.stores.history.History;
import dev.openrec.stores.history.HistoryFile;
import java.io.IOException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;

/**
 * What lies directly in a table's folder, without what readers skip.
 *
 * @param strays the folders that are not a day's
 */
record TableFolder(NavigableSet<LocalDate> days, List<String> strays, List<String> looseFiles) {
    static TableFolder of(HiveTable table) {
        TableFolder found = new TableFolder(new TreeSet<>(), new ArrayList<>(), new ArrayList<>());
        try {
            History.entriesOf(table.folder()).forEach((name, isFolder) -> {
                if (isFolder) {
                    HistoryFile.dayNamed(name).ifPresentOrElse(found.days::add, () -> found.strays.add(name));
                } else {
                    found.looseFiles.add(name);
                }
            });
        } catch (IOException | IllegalArgumentException e) {
            throw OpenrecException.because("Cannot list " + table.folder(), e);
        }
        return found;
    }

    static boolean has(HiveTable table, LocalDate day) {
        Location folder = table.folder().resolve(HistoryFile.nameOf(day));
        try {
            return folder.exists() && folder.isFolder();
        } catch (IOException | IllegalArgumentException e) {
            throw OpenrecException.because("Cannot read " + folder, e);
        }
    }
}
