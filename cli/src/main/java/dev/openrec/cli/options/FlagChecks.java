package dev.openrec.cli.options;

import dev.openrec.core.UsageException;
import dev.openrec.core.message.Strings;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import picocli.CommandLine.Model.CommandSpec;

/** What several commands do with their flags. */
public final class FlagChecks {
    private FlagChecks() {}

    /** Reads flags such as {@code --columns a=b,c=d}, which picocli has split at the commas. */
    public static Map<String, String> pairs(String option, List<String> texts) {
        Map<String, String> pairs = new LinkedHashMap<>();
        for (String text : texts) {
            String[] pair = text.split("=", 2);
            if (pair.length < 2 || pair[0].isBlank()) {
                throw new UsageException(option + " takes pairs such as a=b,c=d, not " + Strings.quote(text));
            }
            if (pairs.put(pair[0].strip(), pair[1].strip()) != null) {
                throw new UsageException(option + " names " + Strings.quote(pair[0]) + " twice.");
            }
        }
        return pairs;
    }

    /** A flag that would be ignored is refused: the user expects something of it. {@code why} follows its name. */
    public static void refuse(CommandSpec command, Stream<String> flags, String why) {
        flags.filter(command.commandLine().getParseResult()::hasMatchedOption)
                .findFirst()
                .ifPresent(flag -> {
                    throw new UsageException(flag + " " + why + ".");
                });
    }
}
