package dev.openrec.cli;

import dev.openrec.core.time.DateOrder;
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

    @Nullable
    String separator() {
        return separator == null ? null : separator.replace("\\t", "\t");
    }
}
