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
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.TypeConversionException;

/** The flags that say where and how Spark runs. */
public final class SparkOptions {
    private static final String CONF = "--conf";

    /** Only spark-submit can act on these, before it starts the JVM. */
    private static final String OF_THE_JVM = "spark\\.(driver\\.(memory|extra.*)|submit\\.deployMode)";

    @Option(names = "--master", paramLabel = "URL", order = 704, description = "The Spark master. Default: local[*]")
    @Nullable
    String master;

    @Option(
            names = CONF,
            paramLabel = "KEY=VALUE",
            order = 704,
            converter = Assignment.class,
            description = "One of Spark's settings. Repeatable.")
    List<String> assignments = new ArrayList<>();

    /** Refuses while parsing: picocli would go on to quote the word after it, which may be the secret value. */
    static final class Assignment implements ITypeConverter<String> {
        @Override
        public String convert(String text) {
            if (!text.matches("(?s)spark\\.[^\\s=]+=.*")) {
                throw new TypeConversionException(
                        "it must look like spark.KEY=VALUE; openrec's own settings take --set");
            }
            return text;
        }
    }

    public SparkSettings setup(Settings settings, ProgressListener progress) {
        Map<String, String> conf = confOf(assignments);
        conf.keySet().stream()
                .filter(key -> key.matches(OF_THE_JVM))
                .forEach(key -> progress.note("--conf " + key + " has no effect, since the driver has started."
                        + " Use JAVA_OPTS, or give it to spark-submit."));
        return new SparkSettings(master(settings, conf.get(SparkSettings.MASTER), progress), conf);
    }

    /** Call it before a command reads any place, since {@code spark.hadoop.*} can name the default file system. */
    public static void configureHadoop(ParseResult parsed) {
        if (parsed.hasSubcommand()) {
            configureHadoop(parsed.subcommand());
        } else if (parsed.commandSpec().findOption(CONF) != null) {
            new SparkSettings("local", confOf(parsed.matchedOptionValue(CONF, List.of()))).configureHadoop();
        }
    }

    private static Map<String, String> confOf(List<String> assignments) {
        Map<String, String> conf = new LinkedHashMap<>();
        assignments.stream().map(text -> text.split("=", 2)).forEach(pair -> conf.put(pair[0], pair[1]));
        return conf;
    }

    private String master(Settings settings, @Nullable String inConf, ProgressListener progress) {
        Optional<String> submitted = SparkSettings.sparkSubmitMaster();
        List<String> named = Stream.of(submitted.orElse(null), master, inConf)
                .filter(Objects::nonNull)
                .distinct()
                .toList();
        if (named.size() > 1) {
            throw new UsageException(submitted
                    .map(url -> "spark-submit runs this on " + url + ". Give --master to spark-submit, before the jar.")
                    .orElse("--master and --conf spark.master disagree. Give one of them."));
        }
        if (submitted.isPresent()
                && settings.isNamed(Setting.SPARK_MASTER)
                && !settings.text(Setting.SPARK_MASTER).equals(submitted.get())) {
            progress.note("The setting spark.master is not used: spark-submit runs this on " + submitted.get() + ".");
        }
        return settings.withFlag(Setting.SPARK_MASTER, named.isEmpty() ? null : named.get(0))
                .text(Setting.SPARK_MASTER);
    }
}
