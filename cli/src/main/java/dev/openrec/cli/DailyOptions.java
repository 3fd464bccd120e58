package dev.openrec.cli;

import dev.openrec.cli.settings.Times;
import dev.openrec.core.time.Days;
import dev.openrec.datasets.daily.DailyRequest;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags that turn {@code backfill} from Redis to daily partitions. */
final class DailyOptions {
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
            description = "How many days to compute together. Default: " + DailyRequest.DEFAULT_STEP_DAYS)
    int stepDays = DailyRequest.DEFAULT_STEP_DAYS;

    @Mixin
    HiveOption hive;

    Days days(String first, Instant now) {
        LocalDate start = Times.day("--from", first);
        return new Days(
                start,
                to != null ? Times.day("--to", to) : Collections.max(List.of(start, DailyRequest.lastDayOver(now))));
    }
}
