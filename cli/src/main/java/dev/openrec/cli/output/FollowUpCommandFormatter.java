package dev.openrec.cli.output;

import static dev.openrec.cli.output.HumanReadableFormats.quoteForShell;

import dev.openrec.history.files.FileLocation;
import org.jspecify.annotations.Nullable;

/** Spells a follow-up command that the user can paste. {@code dataFolder} is null for the default data folder. */
public record FollowUpCommandFormatter(
        String launcher, @Nullable FileLocation dataFolder) {
    public String command(String arguments) {
        return launcher + " " + arguments
                + (dataFolder == null ? "" : " --data " + quoteForShell(dataFolder.toString()));
    }
}
