package dev.openrec.cli;

import dev.openrec.cli.output.Words;
import dev.openrec.cli.settings.Setting;
import dev.openrec.cli.settings.Settings;
import dev.openrec.core.OpenrecException;
import dev.openrec.stores.files.Location;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that every command with a data folder takes. */
final class CommonOptions {
    private static final int NEWEST_JAVA = 22;

    @Option(names = "--data", paramLabel = "DIR", order = 800, description = "The data folder. Default: ./openrec-data")
    @Nullable
    String data;

    @Option(
            names = "--config",
            paramLabel = "FILE",
            order = 801,
            description = "A properties file of settings. Repeatable.")
    List<Path> configFiles = new ArrayList<>();

    @Option(names = "--set", paramLabel = "KEY=VALUE", order = 802, description = "One setting. Repeatable.")
    List<String> assignments = new ArrayList<>();

    Settings settings(Openrec openrec) {
        if (Runtime.version().feature() > NEWEST_JAVA) {
            throw new OpenrecException("Hadoop and Spark do not run on Java "
                    + Runtime.version().feature() + ". Point JAVA_HOME at Java 17 or 21.");
        }
        return Settings.load(configFiles, openrec.surroundings.environment(), assignments, openrec.console::note)
                .withFlag(Setting.DATA, data);
    }

    /** What a suggested command needs, to reach the same data folder. */
    static String dataFlag(Settings settings) {
        Location folder = settings.data().root();
        return folder.equals(Location.parse(Setting.DATA.byDefault()))
                ? ""
                : " --data " + Words.forShell(folder.toString());
    }
}
