package dev.openrec.cli.options;

import dev.openrec.cli.OpenrecCommand;
import dev.openrec.cli.output.TextFormats;
import dev.openrec.cli.settings.Setting;
import dev.openrec.cli.settings.Settings;
import dev.openrec.core.OpenrecException;
import dev.openrec.history.files.FileLocation;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that every command with a data folder takes. */
public final class SettingsOptions {
    private static final int NEWEST_JAVA = 22;

    @Option(names = "--data", paramLabel = "DIR", order = 800, description = "The data folder. Default: ./openrec-data")
    @Nullable
    String data;

    @Option(
            names = "--config",
            paramLabel = "FILE",
            order = 801,
            description = "A properties file of settings. Repeatable.")
    public List<Path> configFiles = new ArrayList<>();

    @Option(names = "--set", paramLabel = "KEY=VALUE", order = 802, description = "One setting. Repeatable.")
    List<String> assignments = new ArrayList<>();

    public Settings settings(OpenrecCommand openrec) {
        if (Runtime.version().feature() > NEWEST_JAVA) {
            throw new OpenrecException("Hadoop and Spark do not run on Java "
                    + Runtime.version().feature() + ". Point JAVA_HOME at Java 17 or 21.");
        }
        return Settings.load(configFiles, openrec.surroundings.environment(), assignments, openrec.console::note)
                .withFlag(Setting.DATA, data);
    }

    /** What a suggested command needs, to reach the same data folder. */
    public static String dataFlag(Settings settings) {
        FileLocation folder = settings.data().root();
        return folder.equals(FileLocation.parse(Setting.DATA.byDefault()))
                ? ""
                : " --data " + TextFormats.forShell(folder.toString());
    }
}
