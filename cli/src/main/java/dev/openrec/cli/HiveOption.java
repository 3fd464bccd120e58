package dev.openrec.cli;

import dev.openrec.catalog.hive.HiveDaily;
import dev.openrec.catalog.hive.HiveHistory;
import dev.openrec.catalog.hive.Registrar;
import dev.openrec.cli.output.Console;
import dev.openrec.cli.settings.Places;
import dev.openrec.cli.settings.Setting;
import dev.openrec.cli.settings.Settings;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.time.Days;
import dev.openrec.stores.history.HistoryFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Names a HiveServer2. */
final class HiveOption {
    @Option(
            names = "--hive",
            paramLabel = "URL",
            order = 750,
            description = "The HiveServer2 with history's tables, as in jdbc:hive2://127.0.0.1:10000")
    @Nullable
    String url;

    /** A job that writes history, and tells of its new files. */
    interface Job<T> {
        T run(Consumer<List<HistoryFile>> onWritten) throws IOException;
    }

    Optional<HiveHistory> in(Settings settings) {
        return Places.hive(settings.withFlag(Setting.HIVE_URL, url));
    }

    static HiveDaily daily(HiveHistory history, Settings settings) {
        return HiveDaily.of(history, settings.data(), () -> Places.dailyInHive(settings));
    }

    /** No failure of Hive fails the job that has written the days. */
    static void registerDaily(HiveHistory history, Settings settings, Days days, Console console) {
        try {
            long added = daily(history, settings).registerPartitions(days, false, console).stream()
                    .mapToLong(plan -> plan.missing().size())
                    .sum();
            console.note("New partitions in Hive: " + added + ".");
        } catch (OpenrecException e) {
            console.note("Hive does not have the new days. " + e.getMessage() + Registrar.MEND);
        }
    }

    /** Runs the job, and then registers its days if Hive is named. */
    <T> T registering(Settings settings, Console console, Job<T> job) throws IOException {
        Optional<HiveHistory> hive = in(settings);
        if (hive.isEmpty()) {
            return job.run(files -> {});
        }
        console.note("Registering new days in Hive: " + hive.get());
        List<HistoryFile> written = new ArrayList<>();
        T result = job.run(written::addAll);
        Registrar.registerOnce(hive.get(), written, console);
        return result;
    }
}
