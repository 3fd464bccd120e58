package dev.openrec.cli.completion;

import dev.openrec.cli.output.TextFormats;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;

/** Completion scripts, made from the commands themselves. A value that is not one of a few words completes as a path. */
record ZshCompletionScript(CommandSpec root) {
    String bash() {
        StringBuilder commands = new StringBuilder();
        StringBuilder values = new StringBuilder();
        for (CommandSpec command : commands()) {
            String first = command.positionalParameters().isEmpty()
                    ? String.join(" ", command.subcommands().keySet())
                    : choices(command.positionalParameters().get(0));
            commands.append(
                    "    %s) options='%s'; words='%s' ;;\n".formatted(command.name(), optionNames(command), first));
            for (OptionSpec option : optionsOf(command)) {
                if (option.arity().max() > 0) {
                    values.append("    '%s %s') words='%s' ;;\n"
                            .formatted(command.name(), option.longestName(), choices(option)));
                }
            }
        }
        return """
                # Made by 'openrec completions bash'. Source it from ~/.bashrc.
                _openrec() {
                  local word=${COMP_WORDS[COMP_CWORD]} options='%s' words='%s'
                  if [ "$COMP_CWORD" -gt 1 ]; then case ${COMP_WORDS[1]} in
                %s  esac; fi
                  case "${COMP_WORDS[1]} ${COMP_WORDS[COMP_CWORD - 1]}" in
                %s  esac
                  case $word in -*) words=$options ;; esac
                  COMPREPLY=($(compgen -W "$words" -- "$word"))
                }
                complete -o default -F _openrec openrec
                """.formatted(
                        optionNames(root), String.join(" ", root.subcommands().keySet()), commands, values);
    }

    String zsh() {
        StringBuilder names = new StringBuilder();
        StringBuilder arguments = new StringBuilder();
        for (CommandSpec command : commands()) {
            names.append("    ")
                    .append(TextFormats.forShell(
                            command.name() + ":" + command.usageMessage().description()[0]))
                    .append('\n');
            List<String> specs = new ArrayList<>();
            if (!command.subcommands().isEmpty()) {
                specs.add(":value:(" + String.join(" ", command.subcommands().keySet()) + ")");
                specs.add("*:value:");
            }
            optionsOf(command).forEach(option -> specs.add(zshOption(option)));
            command.positionalParameters().forEach(parameter -> specs.add(zshParameter(parameter)));
            arguments.append("  %s) _arguments \\\n    %s ;;\n"
                    .formatted(
                            command.name(),
                            specs.stream().map(TextFormats::forShell).collect(Collectors.joining(" \\\n    "))));
        }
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
                """.formatted(names, arguments);
    }

    private List<CommandSpec> commands() {
        return root.subcommands().values().stream()
                .map(CommandLine::getCommandSpec)
                .toList();
    }

    private static String zshOption(OptionSpec option) {
        String help = option.description()[0].replaceFirst("\\. .*|\\.$", "").replaceAll("[\\[\\]]", "\\\\$0");
        return (option.isMultiValue() ? "*" : "") + option.longestName() + "[" + help + "]"
                + (option.arity().max() == 0 ? "" : zshValue(option));
    }

    private static String zshParameter(PositionalParamSpec parameter) {
        return (parameter.isMultiValue() ? "*" : "") + zshValue(parameter);
    }

    private static String zshValue(ArgSpec argument) {
        String choices = choices(argument);
        return ":value:" + (choices.isEmpty() ? "_files" : "(" + choices + ")");
    }

    private static String optionNames(CommandSpec command) {
        return optionsOf(command).stream().map(OptionSpec::longestName).collect(Collectors.joining(" "));
    }

    /** Below the root, a command that has commands of its own takes the options of any of those. */
    private static Collection<OptionSpec> optionsOf(CommandSpec command) {
        Map<String, OptionSpec> byName = new LinkedHashMap<>();
        Stream<CommandSpec> children = command.parent() == null
                ? Stream.empty()
                : command.subcommands().values().stream().map(CommandLine::getCommandSpec);
        Stream.concat(children, Stream.of(command))
                .flatMap(one -> one.options().stream())
                .forEach(option -> byName.putIfAbsent(option.longestName(), option));
        return byName.values();
    }

    private static String choices(ArgSpec argument) {
        if (argument.type().isEnum()) {
            return Stream.of(argument.type().getEnumConstants())
                    .map(choice -> choice.toString().toLowerCase(Locale.ROOT))
                    .collect(Collectors.joining(" "));
        }
        return argument.paramLabel().endsWith("|latest") ? "latest" : "";
    }
}
