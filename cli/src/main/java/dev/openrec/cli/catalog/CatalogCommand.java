package dev.openrec.cli.catalog;

import static dev.openrec.cli.settings.ArgumentParsers.require;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.openrec.catalog.CatalogActivator;
import dev.openrec.catalog.FeatureListingRow;
import dev.openrec.catalog.drift.CatalogDriftCheck;
import dev.openrec.catalog.drift.CatalogDriftCheckResult;
import dev.openrec.catalog.drift.LoadedCatalog;
import dev.openrec.catalog.hive.HiveDailyFeatureTables;
import dev.openrec.catalog.hive.HiveHistoryTables;
import dev.openrec.catalog.hive.HivePartitions;
import dev.openrec.catalog.yaml.CustomFeatureYamlPrinter;
import dev.openrec.cli.command.BaseCommand;
import dev.openrec.cli.command.ExitStatus;
import dev.openrec.cli.options.HiveOption;
import dev.openrec.cli.options.IcebergOptions;
import dev.openrec.cli.options.SharedOptionMixins;
import dev.openrec.cli.output.CommandResultPrinter;
import dev.openrec.cli.output.ConsoleTextBuilder;
import dev.openrec.cli.settings.ArgumentParsers;
import dev.openrec.cli.settings.Setting;
import dev.openrec.cli.settings.Settings;
import dev.openrec.cli.settings.StoreAddressFactory;
import dev.openrec.core.UsageException;
import dev.openrec.core.feature.CatalogStamp;
import dev.openrec.core.time.DayRange;
import dev.openrec.datasets.iceberg.IcebergDestination;
import dev.openrec.datasets.iceberg.IncompleteIcebergExportCheck;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "catalog", description = "Check for drift, list or add features, and keep Hive's tables in step.")
public final class CatalogCommand extends BaseCommand {
    private static final String CHECK = "--check";
    private static final String LIST = "--list";
    private static final String USE = "--use";
    private static final String CREATE = "--create-tables";
    private static final String REGISTER = "--register-partitions";

    /** The flags that each action takes, apart from those that every command takes. */
    private static final Map<String, List<String>> FLAGS_BY_ACTION = Map.of(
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
            LIST, List.of("--catalog", "--format"),
            USE, List.of("--wait", "--dry-run"),
            CREATE, List.of("--hive", "--dry-run"),
            REGISTER, List.of("--hive", "--date", "--from", "--to", "--dry-run"));

    enum ListFormat {
        TABLE,
        YAML;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    @Option(
            names = CHECK,
            description = "Look for drift in every store and file that is named. Exits 3 if there is any.")
    boolean check;

    @Option(names = LIST, description = "Print each feature's entity, type, window and formula.")
    boolean list;

    @Option(
            names = USE,
            paramLabel = "FILE",
            description =
                    "Check a YAML file of custom features or a JSON catalog, and make the data folder use it. 'built-in' returns to openrec's own catalog.")
    @Nullable
    String use;

    @Option(names = CREATE, description = "Create the tables and views that Hive lacks.")
    boolean createTables;

    @Option(names = REGISTER, description = "Add the partitions that Hive lacks.")
    boolean registerPartitions;

    @Option(
            names = "--catalog",
            paramLabel = "FILE",
            description = "The catalog or custom features to check or list. Default: those in use.")
    @Nullable
    String catalog;

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            description = "With --list: table (default), or yaml for the file of the custom features.")
    ListFormat format = ListFormat.TABLE;

    @Option(
            names = "--against",
            paramLabel = "FILE",
            arity = "1..*",
            description = "Copies of the catalog, or of the custom features, that must agree with it.")
    List<String> copies = new ArrayList<>();

    @Mixin
    SharedOptionMixins.Redis redis;

    @Option(
            names = "--sample",
            paramLabel = "N",
            description = "How many snapshots of each kind of entity to sample. Default: 300")
    int sample = 300;

    @Option(
            names = "--iceberg",
            paramLabel = "WAREHOUSE",
            description = "An Iceberg warehouse whose user and item tables must have the same provenance.")
    @Nullable
    String warehouse;

    @Mixin
    IcebergOptions iceberg;

    @Mixin
    HiveOption hive;

    @Option(names = "--date", paramLabel = "DAY", description = "Register only this day, as in 2026-12-31.")
    @Nullable
    String date;

    @Option(names = "--from", paramLabel = "DAY", description = "Register only from this day on.")
    @Nullable
    String from;

    @Option(names = "--to", paramLabel = "DAY", description = "Register only up to and including this day.")
    @Nullable
    String to;

    @Mixin
    SharedOptionMixins.Wait waitForLock;

    @Mixin
    SharedOptionMixins.DryRun dryRun;

    @Override
    protected void run() throws IOException {
        requireOneActionAndItsFlags();
        if (check) {
            checkForDrift();
        } else if (list) {
            listFeatures();
        } else if (use != null) {
            use(LoadedCatalog.of(use, data()));
        } else if (createTables) {
            createTables();
        } else {
            registerPartitions(days());
        }
    }

    private void requireOneActionAndItsFlags() {
        List<String> actions =
                FLAGS_BY_ACTION.keySet().stream().filter(this::isGiven).toList();
        require(
                actions.size() == 1,
                "catalog takes one of " + String.join(", ", CHECK, LIST, USE, CREATE, REGISTER) + ".");
        Set<String> otherFlags = new TreeSet<>();
        FLAGS_BY_ACTION.values().forEach(otherFlags::addAll);
        otherFlags.removeAll(requireNonNull(FLAGS_BY_ACTION.get(actions.get(0))));
        refuse("does not go with " + actions.get(0), otherFlags.toArray(String[]::new));
    }

    private void checkForDrift() throws IOException {
        require(sample >= 1, "--sample must be 1 or more.");
        if (warehouse == null) {
            refuse("needs --iceberg WAREHOUSE", flagsOf(iceberg));
        }
        Settings settings = settings();
        IcebergDestination tables = warehouse == null ? null : iceberg.resolve(warehouse, settings, console());
        CatalogDriftCheck job = new CatalogDriftCheck(
                data(),
                catalog,
                copies,
                settings.isSet(Setting.DATA),
                redis.resolve(settings).orElse(null),
                sample,
                hive.resolve(settings).orElse(null),
                () -> StoreAddressFactory.dailyLocationInHive(settings),
                tables == null
                        ? null
                        : new CatalogDriftCheck.ExternalCheck(
                                tables.toString(), new IncompleteIcebergExportCheck(tables)::findings));
        note("Reading " + String.join("; ", job.places()));
        CatalogDriftCheck.Report report = job.run();
        print(new DriftCheckPrinter(report));
        report.results().stream()
                .filter(result -> result.outcome() == CatalogDriftCheckResult.Outcome.FAILED)
                .forEach(result -> console().error(result.summary(), result.notes()));
        exitStatus = switch (report.outcome()) {
            case SKIPPED, CLEAN -> ExitStatus.DONE;
            case DRIFT -> ExitStatus.CHECK_FAILED;
            case FAILED -> ExitStatus.FAILED;
        };
    }

    private void listFeatures() throws IOException {
        if (catalog == null && settings().isSet(Setting.DATA) && !data().root().exists()) {
            note("There is no data folder at " + data().root() + " yet.");
        }
        LoadedCatalog given = LoadedCatalog.of(catalog, data());
        note("Listing " + given);
        List<FeatureListingRow> rows = FeatureListingRow.of(given);
        if (format == ListFormat.YAML) {
            refuse("does not go with --format yaml", "--json");
            console().printLines(CustomFeatureYamlPrinter.linesOf(given.custom().definitions()));
        } else {
            print(new ListOutput(given.stamp(), rows));
        }
    }

    private void use(LoadedCatalog given) throws IOException {
        note((dryRun.enabled ? "Dry run: would record " : "Recording ") + given + ", in " + data().root());
        CatalogActivator activation = new CatalogActivator(data(), given);
        CatalogActivator.Plan plan = dryRun.enabled
                ? activation.plan(clock().instant())
                : activation.run(waitForLock.whenBusy(), clock(), console());
        print(new CatalogRolloutPrinter(activation, plan, dryRun.enabled, suggester()));
        exitStatus = plan.isRefused() ? ExitStatus.CHECK_FAILED : ExitStatus.DONE;
    }

    private void createTables() throws IOException {
        HiveHistoryTables tables = hiveTables();
        HiveHistoryTables.CreationPlan history = dryRun.enabled ? tables.planTables() : tables.createTables();
        HiveDailyFeatureTables dailyTables = StoreAddressFactory.dailyTables(settings(), tables);
        HiveHistoryTables.CreationPlan daily = dryRun.enabled ? dailyTables.planTables() : dailyTables.createTables();
        String next = suggester().command("catalog " + REGISTER + " --hive URL");
        HiveHistoryTables.CreationPlan both = history.and(daily);
        Map<String, String> statements = both.statements();
        print(new CreateTablesOutput(dryRun.enabled, statements.keySet(), both.existing(), statements.values(), next));
    }

    private void registerPartitions(DayRange days) throws IOException {
        HiveHistoryTables tables = hiveTables();
        List<HivePartitions.Plan> plans = new ArrayList<>(
                dryRun.enabled ? tables.planPartitions(days) : tables.registerPartitions(days, console()));
        HiveDailyFeatureTables daily = StoreAddressFactory.dailyTables(settings(), tables);
        plans.addAll(
                dryRun.enabled ? daily.planPartitions(days, console()) : daily.registerPartitions(days, console()));
        print(dryRun.enabled ? HivePartitionsPrinter.ofDryRun(plans) : HivePartitionsPrinter.ofRegistered(plans));
    }

    private HiveHistoryTables hiveTables() {
        HiveHistoryTables tables = hive.resolve(settings())
                .orElseThrow(() -> new UsageException("Name Hive with --hive URL or hive.url."));
        note((dryRun.enabled ? "Dry run on Hive: " : "Writing to Hive: ") + tables);
        if (tables.isLocalFolderWithRemoteHive()) {
            note("Hive will look for that folder on its own machine. If it has another name there, set hive.location.");
        }
        return tables;
    }

    private DayRange days() {
        if (date != null) {
            require(from == null && to == null, "Give --date, or --from and --to, but not both.");
            return DayRange.only(ArgumentParsers.day("--date", date));
        }
        return new DayRange(
                from == null ? DayRange.ALL.first() : ArgumentParsers.day("--from", from),
                to == null ? DayRange.ALL.last() : ArgumentParsers.day("--to", to));
    }

    private record ListOutput(CatalogStamp catalog, List<FeatureListingRow> features) implements CommandResultPrinter {
        @Override
        public void describe(ConsoleTextBuilder text) {
            List<List<String>> rows = new ArrayList<>(List.of(List.of("ENTITY", "NAME", "TYPE", "WINDOW", "FORMULA")));
            features.forEach(
                    row -> rows.add(List.of(row.entity(), row.name(), row.type(), row.window(), row.formula())));
            text.table(
                    "%-" + Math.max(8, ConsoleTextBuilder.widthOf(0, rows)) + "s %-"
                            + ConsoleTextBuilder.widthOf(1, rows) + "s  %-"
                            + Math.max(8, ConsoleTextBuilder.widthOf(2, rows)) + "s %-9s %s",
                    rows);
        }
    }

    private record CreateTablesOutput(
            boolean dryRun,
            Set<String> created,
            List<String> existing,
            Collection<String> statements,
            @JsonIgnore String nextCommand)
            implements CommandResultPrinter {
        @Override
        public void describe(ConsoleTextBuilder text) {
            existing.forEach(name -> text.row("Exists", name));
            created.forEach(name -> text.row(dryRun ? "To create" : "Created", name));
            text.line(dryRun ? "Dry run: nothing was changed. --json has the statements." : "Next: " + nextCommand);
        }
    }
}
