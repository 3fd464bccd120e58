package dev.openrec.cli;

import dev.openrec.cli.settings.Settings;
import dev.openrec.core.Progress;
import dev.openrec.stores.files.Location;
import dev.openrec.stores.history.HistoryInventory;
import picocli.CommandLine.Option;

/** Chooses the history that a command reads. */
final class HistoryOption {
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
    Location inNotingLosses(Settings settings, Progress progress) {
        Location history = in(settings);
        new HistoryInventory(settings.data(), history).check().problem().ifPresent(progress::note);
        return history;
    }

    Location in(Settings settings) {
        return folder.equals(IN_DATA_FOLDER) ? settings.data().history() : Location.parse(folder);
    }
}
