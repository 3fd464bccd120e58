package dev.openrec.cli.options;

import dev.openrec.catalog.hive.HiveHistoryTables;
import dev.openrec.catalog.hive.HivePartitionRegistrar;
import dev.openrec.cli.settings.Setting;
import dev.openrec.cli.settings.Settings;
import dev.openrec.cli.settings.StoreAddressFactory;
import dev.openrec.core.ProgressListener;
import dev.openrec.history.log.HistoryFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flag that names a HiveServer2. */
public final class HiveOption {
    @Option(
            names = "--hive",
            paramLabel = "URL",
            description = "The HiveServer2 with history's tables, as in jdbc:hive2://127.0.0.1:10000")
    @Nullable
    String url;

    /** A job that appends to history, and passes each batch of new files to a listener. */
    public interface HistoryWritingJob<T> {
        T run(Consumer<List<HistoryFile>> onWritten) throws IOException;
    }

    public Optional<HiveHistoryTables> resolve(Settings settings) {
        return StoreAddressFactory.hive(settings.withFlag(Setting.HIVE_URL, url));
    }

    /** Runs the job. If Hive is named, the days that the job has written are then registered as partitions. */
    public <T> T runAndRegister(Settings settings, ProgressListener progress, HistoryWritingJob<T> job)
            throws IOException {
        Optional<HiveHistoryTables> hive = resolve(settings);
        if (hive.isEmpty()) {
            return job.run(files -> {});
        }
        progress.note("Registering new days in Hive: " + hive.get());
        List<HistoryFile> written = new ArrayList<>();
        T result = job.run(written::addAll);
        HivePartitionRegistrar.registerOnce(hive.get(), written, progress);
        return result;
    }
}
