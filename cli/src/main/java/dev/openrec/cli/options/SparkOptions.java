package dev.openrec.cli.options;

import dev.openrec.cli.settings.Setting;
import dev.openrec.cli.settings.Settings;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.UsageException;
import dev.openrec.rebuild.spark.SparkSettings;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.TypeConversionException;

/** The flags that say where and how Spark runs. */
public final class SparkOptions {
    private static final String CONF = "--conf";
    /** The settings that take effect only if spark-submit sees them before it starts the driver's JVM. */
    private static final String DRIVER_JVM_KEYS = "spark\\.(driver\\.(memory|extra.*)|submit\\.deployMode)";

    @Option(
            names = "--master",
            paramLabel = "URL",
            description = "Run on this Spark master. Without it, a job that needs Spark uses local[*].")
    @Nullable
    String master;

    @Option(
            names = CONF,
            paramLabel = "KEY=VALUE",
            converter = AssignmentConverter.class,
            description = "One of Spark's settings. Repeatable.")
    List<String> assignments = new ArrayList<>();

    /**
     * Rejects a malformed {@code --conf} at once. Otherwise picocli would quote the next word, which may be a secret.
     */
    static final class AssignmentConverter implements ITypeConverter<String> {
        @Override
        public String convert(String text) {
            if (!text.matches("(?s)spark\\.[^\\s=]+=.*")) {
                throw new TypeConversionException(
                        "it must look like spark.KEY=VALUE; openrec's own settings take --set");
            }
            return text;
        }
    }

    public SparkSettings resolve(Settings settings, ProgressListener progress) {
        Map<String, String> conf = toMap(assignments);
        conf.keySet().stream()
                .filter(key -> key.matches(DRIVER_JVM_KEYS))
                .forEach(key -> progress.note("--conf " + key + " has no effect, since the driver has started."
                        + " Use JAVA_OPTS, or give it to spark-submit."));
        boolean chosen = master != null
                || settings.isSet(Setting.SPARK_MASTER)
                || SparkSettings.sparkSubmitMaster().isPresent()
                || conf.keySet().stream().anyMatch(key -> !key.startsWith("spark.hadoop."));
        return new SparkSettings(chooseMaster(settings, conf.get(SparkSettings.MASTER), progress), conf, chosen);
    }

    /**
     * Must be called before a command resolves any path, since {@code spark.hadoop.*} can set the default file system.
     */
    public static void configureHadoop(ParseResult parsed) {
        if (parsed.hasSubcommand()) {
            configureHadoop(parsed.subcommand());
        } else if (parsed.commandSpec().findOption(CONF) != null) {
            new SparkSettings("local", toMap(parsed.matchedOptionValue(CONF, List.of()))).configureHadoop();
        }
    }

    private static Map<String, String> toMap(List<String> assignments) {
        Map<String, String> conf = new LinkedHashMap<>();
        assignments.stream().map(text -> text.split("=", 2)).forEach(pair -> conf.put(pair[0], pair[1]));
        return conf;
    }

    private String chooseMaster(Settings settings, @Nullable String inConf, ProgressListener progress) {
        String submitted = SparkSettings.sparkSubmitMaster().orElse(null);
        List<String> named = Stream.of(submitted, master, inConf)
                .filter(Objects::nonNull)
                .distinct()
                .toList();
        if (named.size() > 1) {
            throw new UsageException(
                    submitted == null
                            ? "--master and --conf spark.master disagree. Give one of them."
                            : "spark-submit runs this on " + submitted
                                    + ". Give --master to spark-submit, before the jar.");
        }
        if (submitted != null
                && !settings.find(Setting.SPARK_MASTER).orElse(submitted).equals(submitted)) {
            progress.note("The setting spark.master is not used: spark-submit runs this on " + submitted + ".");
        }
        return settings.withFlag(Setting.SPARK_MASTER, named.isEmpty() ? null : named.get(0))
                .get(Setting.SPARK_MASTER);
    }
}
