package dev.openrec.cli.batch;

import dev.openrec.backfill.audit.SnapshotRefreshJob;
import dev.openrec.backfill.daily.DailyBackfillJob;
import dev.openrec.catalog.hive.HiveHistoryTables;
import dev.openrec.catalog.hive.HivePartitionRegistrar;
import dev.openrec.cli.options.EntityKindArgument;
import dev.openrec.cli.options.HiveOption;
import dev.openrec.cli.options.SharedOptionMixins;
import dev.openrec.cli.output.CommandResultPrinter;
import dev.openrec.cli.settings.ArgumentParsers;
import dev.openrec.cli.settings.StoreAddressFactory;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.time.DayRange;
import dev.openrec.ingest.input.IdListFile;
import dev.openrec.rebuild.resolve.BatchJobConfig;
import java.io.IOException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "backfill",
        description =
                "Rewrite the snapshots in Redis that are missing, old or behind history; with --from, daily Parquet partitions.")
public final class BackfillCommand extends RedisBatchCommand {
    @Option(
            names = "--older-than",
            paramLabel = "TIME",
            description = "Rewrite any snapshot that is older than this, even if it is correct, as in 6h. Default: 1d")
    String olderThan = "1d";

    @Option(
            names = "--entity",
            paramLabel = "KIND",
            split = ",",
            converter = EntityKindArgument.class,
            completionCandidates = EntityKindArgument.class,
            description = "Only these kinds of entity: user, item, session or a custom one.")
    List<EntityKind> kinds = new ArrayList<>();

    @Option(
            names = "--ids",
            paramLabel = "FILE",
            description = "Only these ids, one on each line. '-' is standard input.")
    @Nullable
    String ids;

    @Mixin
    SharedOptionMixins.Rate rate;

    @Option(
            names = "--from",
            paramLabel = "DAY",
            description = "Instead of Redis, write Parquet partitions of each day's features from this day on.")
    @Nullable
    String from;

    @Option(names = "--to", paramLabel = "DAY", description = "The last day to write. Default: yesterday, in UTC")
    @Nullable
    String to;

    @Option(
            names = "--step-days",
            paramLabel = "N",
            description = "How many days to compute together. Default: " + DailyBackfillJob.DEFAULT_STEP_DAYS)
    int stepDays = DailyBackfillJob.DEFAULT_STEP_DAYS;

    @Mixin
    HiveOption hive;

    @Override
    protected void run() throws IOException {
        print(from == null ? refreshRedis() : writeDailyPartitions(from));
    }

    private CommandResultPrinter refreshRedis() throws IOException {
        refuse("needs --from DAY", "--to", "--step-days", "--hive");
        SnapshotRefreshJob job = new SnapshotRefreshJob(
                auditRequest(rate),
                ArgumentParsers.duration("--older-than", olderThan),
                new SnapshotRefreshJob.Scope(
                        kinds(),
                        ids == null ? null : IdListFile.read(ids, process().in())));
        noteWritingRedis(job.request());
        return new RedisBackfillSummaryPrinter(job.request(), job.run(clock(), console()));
    }

    private CommandResultPrinter writeDailyPartitions(String firstDay) throws IOException {
        refuse(
                "is for Redis, and --from writes files only",
                "--redis",
                "--older-than",
                "--ids",
                "--rate",
                "--adopt",
                "--other-job-stopped");
        Optional<HiveHistoryTables> hiveTables = hive.resolve(settings()).filter(named -> !dryRun.enabled);
        BatchJobConfig source = input.resolve(settings(), console());
        DailyBackfillJob job =
                new DailyBackfillJob(source, days(firstDay), List.copyOf(kinds()), stepDays, dryRun.enabled);
        note("Reading " + source.history() + (dryRun.enabled ? " and " : "; writing ") + data().daily()
                + hiveTables.map(tables -> ", and Hive at " + tables.address()).orElse("") + "; Spark on "
                + source.spark());
        DailyBackfillJob.Report report = job.run(clock(), console());
        hiveTables.ifPresent(tables -> registerInHive(tables, report.plan().days()));
        return new DailyBackfillSummaryPrinter(job, report);
    }

    /** Only notes a failure of Hive, because the partitions have been written and can be registered later. */
    private void registerInHive(HiveHistoryTables tables, DayRange days) {
        try {
            var plans = StoreAddressFactory.dailyTables(settings(), tables).registerPartitions(days, console());
            long added = plans.stream().mapToLong(plan -> plan.missing().size()).sum();
            note("New partitions in Hive: " + added + ".");
        } catch (OpenrecException e) {
            note("Hive does not have the new days. " + e.getMessage() + HivePartitionRegistrar.REMEDY);
        }
    }

    private DayRange days(String firstDay) {
        LocalDate first = ArgumentParsers.day("--from", firstDay);
        LocalDate defaultLast = Collections.max(List.of(first, DailyBackfillJob.lastCompleteDay(clock().instant())));
        return new DayRange(first, to == null ? defaultLast : ArgumentParsers.day("--to", to));
    }

    /** An empty set means all kinds. The job lists them once it has its lease, since the catalog may change until then. */
    private Set<EntityKind> kinds() {
        kinds.forEach(kind -> EntityKindArgument.requireInCatalog(kind, data()));
        return new TreeSet<>(kinds);
    }
}
