package dev.openrec.cli.options;

import dev.openrec.cli.settings.Settings;
import dev.openrec.core.ProgressListener;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.log.HistoryInventory;
import dev.openrec.history.log.HistoryListing;
import dev.openrec.history.log.HistoryLossCheck;
import picocli.CommandLine.Option;

/** The flag that chooses the history folder that a command reads. */
public final class HistoryFolderOption {
    private static final String IN_DATA_FOLDER = "<data>/hive";

    @Option(
            names = "--from-history",
            paramLabel = "DIR",
            arity = "0..1",
            fallbackValue = IN_DATA_FOLDER,
            description = "The folder that holds user/, item/ and event/. Default: " + IN_DATA_FOLDER)
    String folder = IN_DATA_FOLDER;

    public FileLocation resolve(Settings settings) {
        return folder.equals(IN_DATA_FOLDER) ? settings.data().history() : FileLocation.parse(folder);
    }

    /** Lists history. Lost files are only noted, which suits a command that merely reports on history. */
    public HistoryListing listAndNoteLosses(Settings settings, ProgressListener progress) {
        HistoryLossCheck check = new HistoryInventory(settings.data(), resolve(settings)).check();
        check.problem().ifPresent(progress::note);
        return check.listing();
    }
}
