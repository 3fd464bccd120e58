package dev.openrec.cli.catalog;

import static java.util.Objects.requireNonNull;

import dev.openrec.catalog.CatalogActivation;
import dev.openrec.catalog.FeatureListingRow;
import dev.openrec.catalog.drift.CatalogDriftCheck;
import dev.openrec.catalog.drift.DriftCheckResult;
import dev.openrec.catalog.drift.LoadedCatalog;
import dev.openrec.catalog.hive.HiveHistoryTables;
import dev.openrec.catalog.hive.HivePartitions;
import dev.openrec.cli.OpenrecCommand;
import dev.openrec.cli.options.FlagChecks;
import dev.openrec.cli.options.HiveOption;
import dev.openrec.cli.options.IcebergOptions;
import dev.openrec.cli.options.SettingsOptions;
import dev.openrec.cli.output.ConsolePrinter;
import dev.openrec.cli.settings.RedisSettings;
import dev.openrec.cli.settings.Setting;
import dev.openrec.cli.settings.Settings;
import dev.openrec.cli.settings.StoreSettings;
import dev.openrec.cli.settings.TimeArguments;
import dev.openrec.core.UsageException;
import dev.openrec.core.time.DayRange;
import dev.openrec.datasets.iceberg.IcebergDestination;
import dev.openrec.datasets.iceberg.IcebergProvenanceCheck;
import java.io.IOException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

@Command(name = "catalog", description = "Check for drift, list or add features, and keep Hive's tables in step.")
public final class CatalogCommand implements Callable<Integer> {
    private static final String CHECK = "--check";
    private static final String LIST = "--list";
    private static final String USE = "--use";
    private static final String CREATE = "--create-tables";
    private static final String REGISTER = "--register-partitions";

    /** The flags that each action takes, beside those of every command. */
    private static final Map<String, List<String>> FLAGS = Map.of(
            CHECK,
                    List.of(
                            "--catalog",
                            "--against",
                            "--redis",
                            "--sample",
                            "--hive",
                            "--iceberg",
                            "--namespace",
                            "--table",
                            "--conf",
                            "--master"),
            LIST, List.of("--catalog"),
            USE, List.of("--wait", "--dry-run"),
            CREATE, List.of("--hive", "--dry-run"),
            REGISTER, List.of("--hive", "--date", "--from", "--to", "--dry-run"));

    @ParentCommand
    OpenrecCommand openrec;

    @Spec
    CommandSpec spec;

    @Option(names = CHECK, order = 1, description = "Look for drift in all that is named. Exits 3 if there is any.")
    boolean check;

    @Option(names = LIST, order = 2, description = "Print each feature's entity, type, window and formula.")
    boolean list;

    @Option(
            names = USE,
            paramLabel = "FILE",
            order = 3,
            description = "Check a catalog, and make it the data folder's. 'built-in' goes back to openrec's own.")
    @Nullable
    String use;

    @Option(names = CREATE, order = 4, description = "Create the tables and views that Hive lacks.")
    boolean createTables;

    @Option(names = REGISTER, order = 5, description = "Add the partitions that Hive lacks.")
    boolean registerPartitions;

    @Option(
            names = "--catalog",
            paramLabel = "FILE",
            order = 10,
            description = "The catalog to check or list. Default: the one in use.")
    @Nullable
    String catalog;

    @Option(
            names = "--against",
            paramLabel = "FILE",
            arity = "1..*",
            order = 11,
            description = "Copies that must be the same as it.")
    List<String> copies = new ArrayList<>();

    @Option(names = "--redis", paramLabel = "URL", order = 12, description = "The Redis whose snapshots to sample.")
    @Nullable
    String redis;

    @Option(
            names = "--sample",
            paramLabel = "N",
            order = 13,
            description = "How many snapshots of each kind of entity. Default: 300")
    int sample = 300;

    @Option(
            names = "--iceberg",
            paramLabel = "WAREHOUSE",
            order = 14,
            description = "The Iceberg tables whose provenance must be equal.")
    @Nullable
    String warehouse;

    @Mixin
    IcebergOptions iceberg;

    @Mixin
    HiveOption hive;

    @Option(
            names = "--date",
            paramLabel = "DAY",
            order = 751,
            description = "Register only this day, as in 2026-12-31.")
    @Nullable
    String date;

    @Option(names = "--from", paramLabel = "DAY", order = 752, description = "Register only from this day on.")
    @Nullable
    String from;

    @Option(names = "--to", paramLabel = "DAY", order = 753, description = "Register only up to and with this day.")
    @Nullable
    String to;

    @Option(names = "--wait", order = 760, description = "With --use, queue behind a batch job instead of failing.")
    boolean waitForTurn;

    @Option(names = "--dry-run", order = 761, description = "Print what would be done, and change nothing.")
    boolean dryRun;

    @Option(names = "--json", order = 762, description = "Print the result as one JSON object.")
    boolean json;

    @Mixin
    SettingsOptions common;

    @Override
    public Integer call() throws IOException {
        checkFlags();
        Settings settings = common.settings(openrec).withFlag(Setting.REDIS_URL, redis);
        if (check) {
            return check(settings);
        }
        if (use != null) {
            return use(settings, LoadedCatalog.named(use));
        }
        if (list) {
            if (catalog == null
                    && settings.isNamed(Setting.DATA)
                    && !settings.data().root().exists()) {
                openrec.console.note(
                        "There is no data folder at " + settings.data().root() + " yet.");
            }
            LoadedCatalog given = LoadedCatalog.of(catalog, settings.data());
            openrec.console.note("Listing " + given);
            openrec.console.print(new FeatureListOutput(given.file().stamp(), FeatureListingRow.of(given)), json);
        } else {
            keepHive(settings);
        }
        return OpenrecCommand.DONE;
    }

    private int check(Settings settings) throws IOException {
        if (sample < 1) {
            throw new UsageException("--sample must be 1 or more.");
        }
        if (warehouse == null) {
            FlagChecks.refuse(
                    spec, Stream.of("--namespace", "--table", "--conf", "--master"), "needs --iceberg WAREHOUSE");
        }
        IcebergDestination tables = warehouse == null ? null : iceberg.in(warehouse, settings, openrec.console);
        CatalogDriftCheck job = new CatalogDriftCheck(
                settings.data(),
                catalog,
                copies,
                settings.isNamed(Setting.DATA),
                RedisSettings.address(settings).orElse(null),
                sample,
                hive.in(settings).orElse(null),
                () -> StoreSettings.dailyInHive(settings),
                tables == null
                        ? null
                        : new CatalogDriftCheck.ExternalCheck(
                                tables.toString(), new IcebergProvenanceCheck(tables)::findings));
        openrec.console.note("Reading " + String.join("; ", job.places()));
        CatalogDriftCheck.Report report = job.run();
        openrec.console.print(new DriftCheckOutput(report), json);
        report.sections().stream()
                .filter(section -> section.outcome() == DriftCheckResult.Outcome.FAILED)
                .forEach(section -> openrec.console.error(section.summary(), section.notes()));
        return switch (report.outcome()) {
            case SKIPPED, CLEAN -> OpenrecCommand.DONE;
            case DRIFT -> OpenrecCommand.CHECK_FAILED;
            case FAILED -> OpenrecCommand.FAILED;
        };
    }

    private int use(Settings settings, LoadedCatalog given) throws IOException {
        ConsolePrinter console = openrec.console;
        Clock clock = openrec.surroundings.clock();
        console.note((dryRun ? "Dry run: would record " : "Recording ") + given + ", in "
                + settings.data().root());
        CatalogActivation adoption = new CatalogActivation(settings.data(), given);
        CatalogActivation.Plan plan =
                dryRun ? adoption.plan(clock.instant()) : adoption.run(waitForTurn, clock, console);
        console.print(
                new CatalogRolloutOutput(
                        adoption, plan, dryRun, openrec.surroundings.command(), SettingsOptions.dataFlag(settings)),
                json);
        return plan.isRefused() ? OpenrecCommand.CHECK_FAILED : OpenrecCommand.DONE;
    }

    private void keepHive(Settings settings) throws IOException {
        DayRange days = days();
        HiveHistoryTables tables =
                hive.in(settings).orElseThrow(() -> new UsageException("Name Hive with --hive URL or hive.url."));
        ConsolePrinter console = openrec.console;
        console.note((dryRun ? "Dry run on Hive: " : "Writing to Hive: ") + tables);
        if (tables.isLocalFolderWithRemoteHive()) {
            console.note(
                    "Hive will look for that folder on its own machine. If it has another name there, set hive.location.");
        }
        String next = openrec.surroundings.command() + " catalog " + REGISTER + " --hive URL"
                + SettingsOptions.dataFlag(settings);
        if (createTables) {
            HiveHistoryTables.CreationPlan ofHistory = dryRun ? tables.planTables() : tables.createTables();
            console.print(
                    new HiveTablesOutput(
                            ofHistory.and(HiveOption.daily(tables, settings).createTables(dryRun)), dryRun, next),
                    json);
        } else {
            List<HivePartitions.Plan> plans =
                    new ArrayList<>(dryRun ? tables.planPartitions(days) : tables.registerPartitions(days, console));
            plans.addAll(HiveOption.daily(tables, settings).registerPartitions(days, dryRun, console));
            console.print(new HivePartitionsOutput(plans, dryRun), json);
        }
    }

    private DayRange days() {
        if (date != null && (from != null || to != null)) {
            throw new UsageException("Give --date, or --from and --to, but not both.");
        }
        return date != null
                ? DayRange.only(TimeArguments.day("--date", date))
                : new DayRange(
                        from == null ? DayRange.ALL.first() : TimeArguments.day("--from", from),
                        to == null ? DayRange.ALL.last() : TimeArguments.day("--to", to));
    }

    private void checkFlags() {
        Predicate<String> given = spec.commandLine().getParseResult()::hasMatchedOption;
        List<String> actions = FLAGS.keySet().stream().filter(given).toList();
        if (actions.size() != 1) {
            throw new UsageException(
                    "catalog takes one of " + String.join(", ", CHECK, LIST, USE, CREATE, REGISTER) + ".");
        }
        List<String> allowed = requireNonNull(FLAGS.get(actions.get(0)));
        FlagChecks.refuse(
                spec,
                FLAGS.values().stream()
                        .flatMap(List::stream)
                        .filter(flag -> !allowed.contains(flag))
                        .sorted(),
                "does not go with " + actions.get(0));
    }
}
