package dev.openrec.cli;

import dev.openrec.backfill.delimited.IdCells;
import dev.openrec.core.time.DateOrder;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that settle how a delimited file is read, where the file itself does not. */
final class DelimitedOptions {
    @Option(
            names = "--separator",
            paramLabel = "TEXT",
            description = "Only if it is not comma, semicolon, tab or '::', or is ambiguous.")
    @Nullable
    String separator;

    @Option(names = "--date-order", paramLabel = "dmy|mdy", description = "How to read a date such as 01/02/2019.")
    @Nullable
    DateOrder dateOrder;

    @Option(
            names = "--null-ids",
            paramLabel = "WORD",
            split = ",",
            description =
                    "The cells that stand for no id or category, or '' for none. Default: NA, NULL, nan, \\N and the like")
    @Nullable
    List<String> nullIds;

    IdCells ids() {
        return nullIds == null
                ? IdCells.DEFAULT
                : new IdCells(nullIds.stream().map(String::strip).collect(Collectors.toSet()));
    }

    @Nullable
    String separator() {
        return separator == null ? null : separator.replace("\\t", "\t");
    }
}
