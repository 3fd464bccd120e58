package dev.openrec.cli.completion;

import dev.openrec.cli.OpenrecCommand;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

@Command(name = "completions", description = "Print the completion script for a shell.")
public final class CompletionsCommand implements Callable<Integer> {
    enum Shell {
        BASH,
        ZSH
    }

    @ParentCommand
    OpenrecCommand openrec;

    @Spec
    CommandSpec spec;

    @Parameters(paramLabel = "bash|zsh", description = "The shell.")
    Shell shell = Shell.BASH;

    @Override
    public Integer call() throws IOException {
        ZshCompletionScript completions = new ZshCompletionScript(spec.root());
        openrec.console.printRaw(shell == Shell.BASH ? completions.bash() : completions.zsh());
        return OpenrecCommand.DONE;
    }
}
