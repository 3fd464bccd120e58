package dev.openrec.catalog.hive;

import dev.openrec.core.OpenrecException;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.log.HistoryFile;
import dev.openrec.history.log.HistoryListing;
import java.io.IOException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;

/**
 * The direct children of a table's folder, without the hidden ones that readers skip.
 *
 * @param strays the folders that are not named after a day
 */
record HiveTableFolderListing(NavigableSet<LocalDate> days, List<String> strays, List<String> looseFiles) {
    static HiveTableFolderListing of(HiveTableDefinition table) {
        HiveTableFolderListing found =
                new HiveTableFolderListing(new TreeSet<>(), new ArrayList<>(), new ArrayList<>());
        try {
            HistoryListing.entriesOf(table.folder()).forEach((name, isFolder) -> {
                if (isFolder) {
                    HistoryFile.dayOfPartition(name).ifPresentOrElse(found.days::add, () -> found.strays.add(name));
                } else {
                    found.looseFiles.add(name);
                }
            });
        } catch (IOException | IllegalArgumentException e) {
            throw OpenrecException.because("Cannot list " + table.folder(), e);
        }
        return found;
    }

    static boolean has(HiveTableDefinition table, LocalDate day) {
        FileLocation folder = table.folder().resolve(HistoryFile.partitionName(day));
        try {
            return folder.exists() && folder.isFolder();
        } catch (IOException | IllegalArgumentException e) {
            throw OpenrecException.because("Cannot read " + folder, e);
        }
    }
}
