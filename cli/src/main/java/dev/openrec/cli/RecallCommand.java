package dev.openrec.cli;

import picocli.CommandLine.Command;
import picocli.CommandLine.ParentCommand;

@Command(
        name = "recall",
        description = "Build similar and hot items, show a user's list, or score the lists on history.",
        subcommands = {RecallBuildCommand.class, RecallShowCommand.class, RecallEvaluateCommand.class})
final class RecallCommand {
    @ParentCommand
    Openrec openrec;
}
