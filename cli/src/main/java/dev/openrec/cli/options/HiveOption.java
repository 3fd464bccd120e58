package dev.openrec.cli.options;

import dev.openrec.catalog.hive.HiveDailyFeatureTables;
import dev.openrec.catalog.hive.HiveHistoryTables;
import dev.openrec.catalog.hive.HivePartitionRegistrar;
import dev.openrec.cli.output.ConsolePrinter;
import dev.openrec.cli.settings.Setting;
import dev.openrec.cli.settings.Settings;
import dev.openrec.cli.settings.StoreSettings;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.time.DayRange;
import dev.openrec.history.log.HistoryFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Names a HiveServer2. */
public final class HiveOption {
    @Option(
            names = "--hive",
            paramLabel = "URL",
            order = 750,
            description = "The HiveServer2 with history's tables, as in jdbc:hive2://127.0.0.1:10000")
    @Nullable
    String url;

    /** A job that writes history, and tells of its new files. */
    public interface Job<T> {
        T run(Consumer<List<HistoryFile>> onWritten) throws IOException;
    }

    public Optional<HiveHistoryTables> in(Settings settings) {
        return StoreSettings.hive(settings.withFlag(Setting.HIVE_URL, url));
    }

    public static HiveDailyFeatureTables daily(HiveHistoryTables history, Settings settings) {
        return HiveDailyFeatureTables.of(history, settings.data(), () -> StoreSettings.dailyInHive(settings));
    }

    /** No failure of Hive fails the job that has written the days. */
    public static void registerDaily(
            HiveHistoryTables history, Settings settings, DayRange days, ConsolePrinter console) {
        try {
            long added = daily(history, settings).registerPartitions(days, false, console).stream()
                    .mapToLong(plan -> plan.missing().size())
                    .sum();
            console.note("New partitions in Hive: " + added + ".");
        } catch (OpenrecException e) {
            console.note("Hive does not have the new days. " + e.getMessage() + HivePartitionRegistrar.REMEDY);
        }
    }

    /** Runs the job, and then registers its days if Hive is named. */
    public <T> T registering(Settings settings, ConsolePrinter console, Job<T> job) throws IOException {
        Optional<HiveHistoryTables> hive = in(settings);
        if (hive.isEmpty()) {
            return job.run(files -> {});
        }
        console.note("Registering new days in Hive: " + hive.get());
        List<HistoryFile> written = new ArrayList<>();
        T result = job.run(written::addAll);
        HivePartitionRegistrar.registerOnce(hive.get(), written, console);
        return result;
    }
}
