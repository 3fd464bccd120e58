package dev.openrec.cli.history;

import static dev.openrec.cli.output.HumanReadableFormats.count;
import static dev.openrec.cli.output.HumanReadableFormats.number;
import static dev.openrec.cli.settings.ArgumentParsers.require;
import static java.util.Objects.requireNonNull;

import dev.openrec.catalog.hive.HiveHistoryTables;
import dev.openrec.cli.command.BaseCommand;
import dev.openrec.cli.options.HiveOption;
import dev.openrec.cli.options.RemovalOptions;
import dev.openrec.cli.options.SharedOptionMixins;
import dev.openrec.cli.output.CommandResultPrinter;
import dev.openrec.cli.output.ConsoleTextBuilder;
import dev.openrec.cli.settings.ArgumentParsers;
import dev.openrec.cli.settings.RetentionSettings;
import dev.openrec.cli.settings.Settings;
import dev.openrec.cli.settings.StoreAddressFactory;
import dev.openrec.cli.settings.StreamSettings;
import dev.openrec.client.connection.RedisAddress;
import dev.openrec.client.connection.RedisConnection;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.retention.Retention;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.log.HistoryCompaction;
import dev.openrec.history.log.HistoryListing;
import dev.openrec.ingest.search.HistoryInspection;
import dev.openrec.retention.removal.ExpiryJob;
import dev.openrec.retention.removal.RemovalRequest;
import dev.openrec.retention.space.SpaceUsage;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "history", description = "Report on history's files, merge the small ones, or expire old events.")
public final class HistoryCommand extends BaseCommand {
    enum Action {
        INSPECT,
        COMPACT,
        EXPIRE
    }

    /** The age for which {@code inspect} estimates what an expiry would free, unless another is given. */
    private static final Duration SUGGESTED_EXPIRY = Duration.ofDays(400);

    @Parameters(
            paramLabel = "inspect|compact|expire",
            description =
                    "inspect: days, gaps, small files, junk, repeats, the hottest entities, and what takes space. compact: merge."
                            + " expire: remove old events.")
    Action action = Action.INSPECT;

    @Option(
            names = "--older-than",
            paramLabel = "AGE",
            description = "The age at which events expire, as in 400d. The cut-off is the start of that UTC day.")
    @Nullable
    String olderThan;

    @Option(names = "--allow-most", description = "Let expire remove over half of all events.")
    boolean allowMost;

    @Mixin
    RemovalOptions options;

    @Mixin
    HiveOption hive;

    @Override
    protected void run() throws IOException {
        if (action == Action.EXPIRE) {
            expire();
            return;
        }
        refuse(
                "is only for 'history expire'",
                "--yes",
                "--allow-most",
                "--adopt",
                "--hive",
                "--full",
                "--master",
                "--conf",
                "--accept-loss");
        if (action == Action.INSPECT) {
            inspect();
        } else {
            refuse("is not for 'history compact'", "--older-than", "--redis");
            compact();
        }
    }

    private void inspect() throws IOException {
        Settings settings = settings();
        Duration expiry =
                olderThan == null ? SUGGESTED_EXPIRY : ArgumentParsers.positiveDuration("--older-than", olderThan);
        note("Reading " + options.input.history().resolve(settings));
        HistoryListing listing = options.input.history().listAndNoteLosses(settings, console());
        SpaceUsage.Request space = new SpaceUsage.Request(
                data(),
                listing,
                StreamSettings.stateLocation(settings),
                reachableRedis(settings),
                RetentionSettings.of(settings, console()),
                expiry);
        print(new HistoryInspectionPrinter(
                HistoryInspection.of(listing, console()),
                listing.exclusions(),
                new SpaceUsagePrinter(SpaceUsage.of(space, clock().instant()))));
    }

    /** The report on history is most needed during an outage, so it does not depend on a Redis that only the settings name. */
    private @Nullable RedisAddress reachableRedis(Settings settings) {
        RedisAddress redis = options.redis.resolve(settings).orElse(null);
        try {
            if (redis != null) {
                RedisConnection.open(redis).close();
            }
            return redis;
        } catch (OpenrecException unreachable) {
            if (options.redis.url != null) {
                throw unreachable;
            }
            note("Leaving Redis out. " + unreachable.getMessage());
            return null;
        }
    }

    private void expire() throws IOException {
        require(olderThan != null, "Give the age at which events expire, as in --older-than 400d.");
        Duration age = ArgumentParsers.positiveDuration("--older-than", requireNonNull(olderThan));
        Settings settings = settings();
        Retention retention = RetentionSettings.of(settings, console());
        Optional<HiveHistoryTables> tables = hive.resolve(settings);
        RemovalRequest request = options.resolve(settings, retention, console());
        ExpiryJob.Report report = new ExpiryJob(request, age, allowMost).run(retention, clock(), console());
        int dropped = 0;
        if (tables.isPresent() && !request.source().dryRun()) {
            note("The events before " + report.firstDay() + " have expired. Dropping their partitions in Hive: "
                    + tables.get());
            dropped = tables.get().dropExpiredPartitions(report.firstDay())
                    + StoreAddressFactory.dailyTables(settings, tables.get()).dropExpiredPartitions(report.firstDay());
        }
        print(new ExpiryPrinter(request, report, dropped));
    }

    private void compact() throws IOException {
        FileLocation folder = options.input.history().resolve(settings());
        SharedOptionMixins.DryRun dryRun = options.dryRun;
        require(
                folder.equals(data().history()),
                "compact changes only a data folder's own history. Name that folder with --data.");
        note((dryRun.enabled ? "Reading " : "Reading and writing ") + folder);
        HistoryCompaction job = new HistoryCompaction(data(), clock());
        HistoryCompaction.Plan plan = dryRun.enabled ? job.plan() : job.run(options.input.whenBusy(), console());
        long merged =
                plan.merges().stream().mapToLong(merge -> merge.files().size()).sum();
        long deleted = plan.cleanups().stream()
                .mapToLong(HistoryCompaction.SourceCleanup::files)
                .sum();
        print(new CompactOutput(dryRun.enabled, merged, plan.merges().size(), deleted, merged + plan.waiting()));
    }

    /** Each number counts files. */
    private record CompactOutput(boolean dryRun, long merged, int into, long deleted, long kept)
            implements CommandResultPrinter {
        @Override
        public void describe(ConsoleTextBuilder text) {
            if (into == 0) {
                text.line("Nothing to merge: no finished day has several small files.");
            } else {
                text.line((dryRun ? "Would merge " : "Merged ") + count(merged, "small file") + " into " + number(into)
                        + ".");
            }
            if (deleted > 0) {
                text.row(dryRun ? "To delete" : "Deleted", count(deleted, "file") + ", merged a day or more ago");
            }
            if (kept > 0) {
                text.row(
                        "Kept",
                        count(kept, "old file")
                                + ", for jobs that still read them; a run at least a day after the merge deletes them");
            }
        }
    }
}
