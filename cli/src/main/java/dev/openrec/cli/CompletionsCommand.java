package dev.openrec.cli;

import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

@Command(name = "completions", description = "Print the completion script for a shell.")
final class CompletionsCommand implements Callable<Integer> {
    enum Shell {
        BASH,
        ZSH
    }

    @ParentCommand
    Openrec openrec;

    @Spec
    CommandSpec spec;

    @Parameters(paramLabel = "bash|zsh", description = "The shell.")
    Shell shell = Shell.BASH;

    @Override
    public Integer call() throws IOException {
        Completions completions = new Completions(spec.root());
        openrec.console.printRaw(shell == Shell.BASH ? completions.bash() : completions.zsh());
        return Openrec.DONE;
    }
}
