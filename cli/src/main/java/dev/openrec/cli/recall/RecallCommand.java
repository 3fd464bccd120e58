package dev.openrec.cli.recall;

import picocli.CommandLine.Command;

@Command(
        name = "recall",
        description = "Build similar and hot items, show a user's list, or score the lists on history.",
        subcommands = {RecallBuildCommand.class, RecallShowCommand.class, RecallEvaluateCommand.class})
public final class RecallCommand {}
