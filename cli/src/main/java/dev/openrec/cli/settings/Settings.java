package dev.openrec.cli.settings;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.UsageException;
import dev.openrec.core.message.Strings;
import dev.openrec.core.snapshot.TilingPolicy;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.serving.redis.connection.RedisTlsConfig;
import java.io.IOException;
import java.io.StringReader;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.jspecify.annotations.Nullable;

/** Files first, then {@code OPENREC_*} variables, then {@code --set} and flags; the later wins. */
public final class Settings {
    private static final String PREFIX = "OPENREC_";
    private static final int TYPO_DISTANCE = 3;

    private final Map<Setting, String> values = new EnumMap<>(Setting.class);
    private final Map<String, String> kafkaClient = new TreeMap<>();
    private final Map<String, String> secretsByPath = new HashMap<>();
    private final List<String> mistakes = new ArrayList<>();

    private @Nullable RedisTlsConfig tls;

    private Settings() {}

    /** Reports all mistakes together. */
    public static Settings load(
            List<Path> files, Map<String, String> environment, List<String> assignments, Consumer<String> warnings) {
        Settings settings = new Settings();
        for (Path file : files) {
            settings.addLayer(read(file), file.toString());
        }
        settings.addLayer(settings.fromEnvironment(environment, warnings), "the environment");
        for (String assignment : assignments) {
            String[] pair = assignment.split("=", 2);
            if (pair.length < 2) {
                settings.mistakes.add("--set takes KEY=VALUE");
            } else {
                settings.addLayer(Map.of(pair[0].strip(), pair[1]), "--set");
            }
        }
        if (!settings.mistakes.isEmpty()) {
            throw new UsageException(String.join("; ", settings.mistakes));
        }
        return settings;
    }

    /** A flag that was not given is null. */
    public Settings withFlag(Setting setting, @Nullable String value) {
        if (value != null && value.isBlank()) {
            throw new UsageException("The flag for " + setting.key() + " has an empty value. Is a variable unset?");
        }
        if (value != null) {
            setting.faultIn(value).ifPresent(fault -> {
                throw new UsageException(fault);
            });
            values.put(setting, value);
        }
        return this;
    }

    public String text(Setting setting) {
        return values.getOrDefault(setting, setting.byDefault());
    }

    public String textUnlessEmpty(Setting setting) {
        return isNamed(setting) ? text(setting) : setting.byDefault();
    }

    /** Whether some source gave it a value. */
    public boolean isNamed(Setting setting) {
        return !values.getOrDefault(setting, "").isEmpty();
    }

    /** By Kafka's own names. */
    Map<String, String> kafkaClient() {
        return Map.copyOf(kafkaClient);
    }

    /** Given itself, or in the file that its twin names. A file is read once, since it may be a pipe. */
    Optional<String> secret(Setting secret) {
        Setting file = secret.twin().orElseThrow();
        return isNamed(file)
                ? Optional.of(secretsByPath.computeIfAbsent(text(file), path -> PasswordFile.read(file, path)))
                : Optional.of(secret).filter(this::isNamed).map(this::text);
    }

    /** The certificates and the key store are read once, since they may be pipes. */
    RedisTlsConfig tls() {
        if (tls == null) {
            tls = RedisSettings.readTls(this);
        }
        return tls;
    }

    public int integer(Setting setting) {
        return Integer.parseInt(text(setting));
    }

    public boolean isTrue(Setting setting) {
        return Boolean.parseBoolean(text(setting));
    }

    public DataFolder data() {
        return new DataFolder(FileLocation.parse(text(Setting.DATA)));
    }

    private void addLayer(Map<String, String> layer, String source) {
        if (layer.containsKey(Setting.REDIS_HOST.key())) {
            values.remove(Setting.REDIS_URL);
        }
        new TreeMap<>(layer).forEach((key, text) -> {
            if (key.startsWith(Setting.KAFKA_CLIENT)) {
                kafkaClient.put(key.substring(Setting.KAFKA_CLIENT.length()), text.strip());
            } else if (!Setting.knownKeys().contains(key)) {
                mistakes.add(unknown(key, source, Setting.knownKeys()));
            }
            for (Setting setting : Setting.values()) {
                if (setting.key().equals(key)) {
                    values.put(setting, text.strip());
                    setting.twin().filter(twin -> !text.isBlank()).ifPresent(values::remove);
                    setting.faultIn(text.strip()).ifPresent(fault -> mistakes.add(fault + " (in " + source + ")"));
                }
            }
        });
    }

    /** Kubernetes and others define variables with our prefix too, so only one that looks like a slip is an error. */
    private Map<String, String> fromEnvironment(Map<String, String> environment, Consumer<String> warnings) {
        Map<String, String> keys = new TreeMap<>();
        Setting.knownKeys().forEach(key -> keys.put(variableFor(key), key));
        keys.put(PREFIX + "DATA", Setting.DATA.key());
        keys.put(PREFIX + "HIVE", Setting.HIVE_URL.key());
        keys.put(PREFIX + "KAFKA", Setting.KAFKA_SERVERS.key());
        keys.put(PREFIX + "REDIS", Setting.REDIS_URL.key());
        Map<String, String> layer = new HashMap<>();
        new TreeMap<>(environment).forEach((name, value) -> {
            String key = keys.get(name);
            if (name.startsWith(PREFIX) && name.endsWith("_PORT") && value.startsWith("tcp://")) {
                warnings.accept(name + " is ignored: it is how Kubernetes announces a service.");
            } else if (key != null) {
                layer.put(key, value);
            } else if (name.startsWith(variableFor(Setting.KAFKA_CLIENT))) {
                layer.put(
                        name.substring(PREFIX.length()).toLowerCase(Locale.ROOT).replace('_', '.'), value);
            } else if (name.startsWith(PREFIX)) {
                boolean slip = distance(name, nearest(name, keys.keySet()))
                        <= Math.min(TYPO_DISTANCE, (name.length() - PREFIX.length()) / 2);
                (slip ? (Consumer<String>) mistakes::add : warnings)
                        .accept(unknown(name, "the environment", keys.keySet()));
            }
        });
        return layer;
    }

    private static String variableFor(String key) {
        return PREFIX + key.toUpperCase(Locale.ROOT).replaceAll("[.-]", "_");
    }

    private static Map<String, String> read(Path file) {
        Properties properties = new Properties();
        try {
            properties.load(new StringReader(Files.readString(file).replaceFirst("^\uFEFF", "")));
        } catch (CharacterCodingException e) {
            throw new UsageException("The settings file " + file + " is not UTF-8 text.");
        } catch (IOException | IllegalArgumentException e) {
            throw OpenrecException.because("Cannot read the settings file " + file, e);
        }
        return properties.stringPropertyNames().stream().collect(Collectors.toMap(key -> key, properties::getProperty));
    }

    private static String unknown(String key, String source, Collection<String> known) {
        // What is not even shaped like a key may be part of a URL, password and all.
        return "Unknown setting" + (key.matches("[\\w.-]+") ? " " + Strings.quote(key) : "") + " in " + source
                + " (the nearest is " + nearest(key, known) + ")";
    }

    private static String nearest(String name, Collection<String> known) {
        return Collections.min(known, Comparator.comparingInt(candidate -> distance(name, candidate)));
    }

    private static int distance(String first, String second) {
        return LevenshteinDistance.getDefaultInstance()
                .apply(first.toLowerCase(Locale.ROOT), second.toLowerCase(Locale.ROOT));
    }

    public TilingPolicy.Budget tiling() {
        return new TilingPolicy.Budget(integer(Setting.SNAPSHOT_MAX_BUCKETS));
    }
}
