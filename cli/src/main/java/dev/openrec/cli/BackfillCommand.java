package dev.openrec.cli;

import dev.openrec.backfill.audit.Backfill;
import dev.openrec.backfill.input.IdFile;
import dev.openrec.catalog.hive.HiveHistory;
import dev.openrec.cli.output.AuditWords;
import dev.openrec.cli.output.BackfillSummary;
import dev.openrec.cli.output.Console;
import dev.openrec.cli.output.DailySummary;
import dev.openrec.cli.settings.Settings;
import dev.openrec.cli.settings.Times;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.datasets.daily.DailyBackfill;
import dev.openrec.datasets.daily.DailyRequest;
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
final class BackfillCommand implements Callable<Integer> {
    @ParentCommand
    Openrec openrec;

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
    DailyOptions daily;

    @Mixin
    AuditOptions audit;

    @Override
    public Integer call() throws IOException {
        if (daily.from != null) {
            writeDays(daily.from);
        } else {
            refreshRedis();
        }
        return Openrec.DONE;
    }

    private void writeDays(String from) throws IOException {
        Flags.refuse(
                spec,
                Stream.of("--redis", "--older-than", "--ids", "--rate", "--adopt", "--other-job-stopped"),
                "is for Redis, and --from writes files only");
        Settings settings = audit.batch.settings(openrec);
        Console console = openrec.console;
        Clock clock = openrec.surroundings.clock();
        Optional<HiveHistory> hive = daily.hive.in(settings);
        DailyRequest request = new DailyRequest(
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
        DailyBackfill.Report report = new DailyBackfill(request, clock, console).run();
        if (hive.isPresent() && !request.dryRun()) {
            HiveOption.registerDaily(hive.get(), settings, report.plan().days(), console);
        }
        console.print(new DailySummary(request, report), audit.batch.json);
    }

    private Set<EntityKind> kinds() {
        return kinds.isEmpty() ? EnumSet.allOf(EntityKind.class) : EnumSet.copyOf(kinds);
    }

    private void refreshRedis() throws IOException {
        Flags.refuse(spec, Stream.of("--to", "--step-days", "--hive"), "needs --from DAY");
        Backfill job = new Backfill(
                audit.request(openrec),
                Times.span("--older-than", olderThan),
                new Backfill.Scope(kinds(), ids == null ? null : IdFile.read(ids, openrec.surroundings.in())));
        Console console = openrec.console;
        console.note(AuditWords.places(job.request(), true));
        console.print(new BackfillSummary(job, job.run(openrec.surroundings.clock(), console)), audit.batch.json);
    }
}
