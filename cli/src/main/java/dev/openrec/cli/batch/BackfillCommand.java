package dev.openrec.cli.batch;

import dev.openrec.backfill.audit.SnapshotRefreshJob;
import dev.openrec.backfill.daily.DailyBackfillJob;
import dev.openrec.backfill.daily.DailyBackfillRequest;
import dev.openrec.catalog.hive.HiveHistoryTables;
import dev.openrec.cli.OpenrecCommand;
import dev.openrec.cli.options.FlagChecks;
import dev.openrec.cli.options.HiveOption;
import dev.openrec.cli.output.ConsolePrinter;
import dev.openrec.cli.settings.Settings;
import dev.openrec.cli.settings.TimeArguments;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.ingest.input.IdListFile;
import java.io.IOException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

@Command(
        name = "backfill",
        description =
                "Rewrite the snapshots in Redis that are missing, old or behind history; with --from, daily Parquet partitions.")
public final class BackfillCommand implements Callable<Integer> {
    @ParentCommand
    OpenrecCommand openrec;

    @Spec
    CommandSpec spec;

    @Option(
            names = "--older-than",
            paramLabel = "TIME",
            order = 1,
            description = "Rewrite a snapshot of this age even if it is right, as in 6h. Default: 1d")
    String olderThan = "1d";

    @Option(
            names = "--entity",
            paramLabel = "KIND",
            split = ",",
            order = 2,
            description = "Only users, items or sessions.")
    List<EntityKind> kinds = new ArrayList<>();

    @Option(
            names = "--ids",
            paramLabel = "FILE",
            order = 3,
            description = "Only these ids, one on each line. '-' is standard input.")
    @Nullable
    String ids;

    @Mixin
    DailyBackfillOptions daily;

    @Mixin
    RedisAuditOptions audit;

    @Override
    public Integer call() throws IOException {
        if (daily.from != null) {
            writeDays(daily.from);
        } else {
            refreshRedis();
        }
        return OpenrecCommand.DONE;
    }

    private void writeDays(String from) throws IOException {
        FlagChecks.refuse(
                spec,
                Stream.of("--redis", "--older-than", "--ids", "--rate", "--adopt", "--other-job-stopped"),
                "is for Redis, and --from writes files only");
        Settings settings = audit.batch.settings(openrec);
        ConsolePrinter console = openrec.console;
        Clock clock = openrec.surroundings.clock();
        Optional<HiveHistoryTables> hive = daily.hive.in(settings);
        DailyBackfillRequest request = new DailyBackfillRequest(
                audit.batch.input.in(settings, console),
                daily.days(from, clock.instant()),
                List.copyOf(kinds()),
                daily.stepDays,
                audit.batch.dryRun);
        console.note("Reading " + request.source().history() + (request.dryRun() ? " and " : "; writing ")
                + settings.data().daily()
                + hive.filter(tables -> !request.dryRun())
                        .map(tables -> ", and Hive at " + tables.address())
                        .orElse("") + "; Spark on " + request.source().spark());
        DailyBackfillJob.Report report = new DailyBackfillJob(request, clock, console).run();
        if (hive.isPresent() && !request.dryRun()) {
            HiveOption.registerDaily(hive.get(), settings, report.plan().days(), console);
        }
        console.print(new DailyBackfillOutput(request, report), audit.batch.json);
    }

    private Set<EntityKind> kinds() {
        return kinds.isEmpty() ? EnumSet.allOf(EntityKind.class) : EnumSet.copyOf(kinds);
    }

    private void refreshRedis() throws IOException {
        FlagChecks.refuse(spec, Stream.of("--to", "--step-days", "--hive"), "needs --from DAY");
        SnapshotRefreshJob job = new SnapshotRefreshJob(
                audit.request(openrec),
                TimeArguments.span("--older-than", olderThan),
                new SnapshotRefreshJob.Scope(
                        kinds(), ids == null ? null : IdListFile.read(ids, openrec.surroundings.in())));
        ConsolePrinter console = openrec.console;
        console.note(BatchPhrases.places(job.request(), true));
        console.print(new RedisBackfillOutput(job, job.run(openrec.surroundings.clock(), console)), audit.batch.json);
    }
}
