package dev.openrec.cli.batch;

import dev.openrec.backfill.daily.DailyBackfillRequest;
import dev.openrec.cli.options.HiveOption;
import dev.openrec.cli.settings.TimeArguments;
import dev.openrec.core.time.DayRange;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags that turn {@code backfill} from Redis to daily partitions. */
final class DailyBackfillOptions {
    @Option(
            names = "--from",
            paramLabel = "DAY",
            order = 10,
            description = "Instead of Redis, write Parquet partitions of each day's features from this day on.")
    @Nullable
    String from;

    @Option(
            names = "--to",
            paramLabel = "DAY",
            order = 11,
            description = "Up to and with this day. Default: yesterday, in UTC")
    @Nullable
    String to;

    @Option(
            names = "--step-days",
            paramLabel = "N",
            order = 12,
            description = "How many days to compute together. Default: " + DailyBackfillRequest.DEFAULT_STEP_DAYS)
    int stepDays = DailyBackfillRequest.DEFAULT_STEP_DAYS;

    @Mixin
    HiveOption hive;

    DayRange days(String first, Instant now) {
        LocalDate start = TimeArguments.day("--from", first);
        return new DayRange(
                start,
                to != null
                        ? TimeArguments.day("--to", to)
                        : Collections.max(List.of(start, DailyBackfillRequest.lastCompleteDay(now))));
    }
}
