package dev.openrec.cli.options;

import dev.openrec.cli.settings.Settings;
import dev.openrec.core.ProgressListener;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.log.HistoryInventory;
import dev.openrec.history.log.HistoryListing;
import dev.openrec.history.log.HistoryLossCheck;
import picocli.CommandLine.Option;

/** Chooses the history that a command reads. */
public final class HistoryFolderOption {
    private static final String IN_DATA_FOLDER = "<data>/hive";

    @Option(
            names = "--from-history",
            paramLabel = "DIR",
            arity = "0..1",
            order = 700,
            fallbackValue = IN_DATA_FOLDER,
            description = "The folder that holds user/, item/ and event/. Default: " + IN_DATA_FOLDER)
    String folder = IN_DATA_FOLDER;

    /** For a command that only reports on history, and so goes on after a loss. */
    public HistoryListing listNotingLosses(Settings settings, ProgressListener progress) {
        HistoryLossCheck check = new HistoryInventory(settings.data(), in(settings)).check();
        check.problem().ifPresent(progress::note);
        return check.listing();
    }

    public FileLocation in(Settings settings) {
        return folder.equals(IN_DATA_FOLDER) ? settings.data().history() : FileLocation.parse(folder);
    }
}
