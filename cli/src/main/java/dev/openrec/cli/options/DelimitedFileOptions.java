package dev.openrec.cli.options;

import dev.openrec.core.time.DayMonthOrder;
import dev.openrec.ingest.field.IdCellParser;
import dev.openrec.ingest.field.TimeCellParser;
import dev.openrec.ingest.field.TimePattern;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that say how to read a delimited file, such as CSV, where its content is ambiguous. */
public final class DelimitedFileOptions {
    @Option(
            names = "--separator",
            paramLabel = "TEXT",
            description =
                    "The field separator. Needed only if it is ambiguous, or is not comma, semicolon, tab, '|' or '::'.")
    @Nullable
    String separator;

    @Option(names = "--date-order", paramLabel = "dmy|mdy", description = "How to read a date such as 01/02/2019.")
    @Nullable
    DayMonthOrder dateOrder;

    @Option(
            names = "--time-format",
            paramLabel = "PATTERN",
            description = "How times are spelled, if that is not recognised, as in yyyyMMddHH.")
    @Nullable
    String timeFormat;

    @Option(
            names = "--null-ids",
            paramLabel = "WORD",
            split = ",",
            description =
                    "The cells that stand for no id or category, or '' for none. Default: NA, NULL, nan, \\N and the like")
    @Nullable
    List<String> nullIds;

    public IdCellParser ids() {
        return nullIds == null
                ? IdCellParser.DEFAULT
                : new IdCellParser(nullIds.stream().map(String::strip).collect(Collectors.toSet()));
    }

    public @Nullable String separator() {
        return separator == null ? null : separator.replace("\\t", "\t");
    }

    public TimeCellParser times() {
        return new TimeCellParser(dateOrder, timeFormat == null ? null : new TimePattern(timeFormat));
    }
}
