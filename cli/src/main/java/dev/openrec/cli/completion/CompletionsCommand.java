package dev.openrec.cli.completion;

import static dev.openrec.cli.output.HumanReadableFormats.quoteForShell;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.openrec.cli.command.BaseCommand;
import dev.openrec.cli.command.ExitStatus;
import dev.openrec.cli.output.HumanReadableFormats;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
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
    BaseCommand.Root root;

    @Spec
    CommandSpec spec;

    @Parameters(paramLabel = "bash|zsh", description = "The shell.")
    Shell shell = Shell.BASH;

    @Override
    public Integer call() throws IOException {
        String script = shell == Shell.BASH ? bash(spec.root()) : zsh(spec.root());
        root.console().out().write(script.getBytes(UTF_8));
        return ExitStatus.DONE;
    }

    private static String bash(CommandSpec root) {
        // picocli turns off bash's completion of paths, which most values here are.
        String script =
                AutoComplete.bash(root.name(), root.commandLine()).replaceAll(".*compopt \\+o default\n\n?", "");
        // picocli lists an enum's values as its constants are spelled, whereas the help uses lower case.
        return Pattern.compile("_args=\\(.*?\\)")
                .matcher(script)
                .replaceAll(values -> values.group().toLowerCase(Locale.ROOT));
    }

    /** Writes a native zsh script, because picocli's script shows no descriptions and cannot be put on $fpath. */
    private static String zsh(CommandSpec root) {
        StringBuilder names = new StringBuilder();
        StringBuilder cases = new StringBuilder();
        root.subcommands().forEach((name, commandLine) -> {
            CommandSpec command = commandLine.getCommandSpec();
            names.append("    %s\n"
                    .formatted(quoteForShell(name + ":" + command.usageMessage().description()[0])));
            String arguments = zshArguments(command).stream()
                    .map(HumanReadableFormats::quoteForShell)
                    .collect(joining(" \\\n    "));
            cases.append("  %s) _arguments \\\n    %s ;;\n".formatted(name, arguments));
        });
        return """
                #compdef openrec
                # Made by 'openrec completions zsh'. Put it in a folder on $fpath.
                if (( CURRENT == 2 )); then
                  local -a subcommands=(
                %s  )
                  _describe command subcommands
                  return
                fi
                shift words
                (( CURRENT-- ))
                case $words[1] in
                %sesac
                """.formatted(names, cases);
    }

    /** A command with subcommands, such as {@code recall}, is offered the options of all its subcommands. */
    private static List<String> zshArguments(CommandSpec command) {
        List<String> arguments = new ArrayList<>();
        if (!command.subcommands().isEmpty()) {
            arguments.add(":value:(" + String.join(" ", command.subcommands().keySet()) + ")");
            arguments.add("*:value:");
        }
        Set<String> seen = new HashSet<>();
        Stream.concat(command.subcommands().values().stream().map(CommandLine::getCommandSpec), Stream.of(command))
                .flatMap(each -> each.options().stream())
                .filter(option -> seen.add(option.longestName()))
                .forEach(option -> arguments.add(zshOption(option)));
        command.positionalParameters()
                .forEach(parameter -> arguments.add((parameter.isMultiValue() ? "*" : "") + zshValue(parameter)));
        return arguments;
    }

    private static String zshOption(OptionSpec option) {
        String help = option.description()[0].replaceFirst("\\. .*|\\.$", "").replaceAll("[\\[\\]]", "\\\\$0");
        return (option.isMultiValue() ? "*" : "") + option.longestName() + "[" + help + "]"
                + (option.arity().max() == 0 ? "" : zshValue(option));
    }

    /** A value without a fixed set of choices is completed as a path. */
    private static String zshValue(ArgSpec argument) {
        Iterable<String> choices = argument.completionCandidates();
        return ":value:"
                + (choices == null ? "_files" : "(" + String.join(" ", choices).toLowerCase(Locale.ROOT) + ")");
    }
}
