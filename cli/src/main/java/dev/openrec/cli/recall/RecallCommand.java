package dev.openrec.cli.recall;

import dev.openrec.cli.OpenrecCommand;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParentCommand;

@Command(
        name = "recall",
        description = "Build similar and hot items, show a user's list, or score the lists on history.",
        subcommands = {RecallBuildCommand.class, RecallShowCommand.class, RecallEvaluateCommand.class})
public final class RecallCommand {
    @ParentCommand
    OpenrecCommand openrec;
}
