package dev.openrec.datasets.iceberg;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.UsageException;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.message.Strings;
import dev.openrec.history.files.FileLocation;
import dev.openrec.rebuild.spark.SparkSettings;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Where the tables are, and their names. Spark's settings for the catalog may hold secrets, and are never shown.
 *
 * @param catalog its name in those settings
 * @param tables those that were named
 */
public record IcebergDestination(
        String warehouse,
        String catalog,
        List<String> namespaceLevels,
        Map<EntityKind, String> tables,
        SparkSettings spark) {
    public static final String DEFAULT_NAMESPACE = "lakehouse.gold";
    static final List<EntityKind> KINDS = List.of(EntityKind.USER, EntityKind.ITEM);

    private static final String SPARK_CATALOG = "org.apache.iceberg.spark.SparkCatalog";
    private static final String WAREHOUSE = "warehouse";
    private static final Pattern NAME = Pattern.compile("\\w[\\w-]{0,127}");
    private static final Pattern SECRET = Pattern.compile("(?i).*(uri|url|secret|password|token|credential|key).*");

    public IcebergDestination {
        Stream.of(Stream.of(catalog), namespaceLevels.stream(), tables.values().stream())
                .flatMap(names -> names)
                .forEach(IcebergDestination::checkName);
        if (warehouse.isBlank()) {
            throw new UsageException("The warehouse's name is empty. Is a variable unset?");
        }
    }

    /** {@code namespace} begins with the catalog's name, unless it is one word. {@code tables} are by kind of entity. */
    public static IcebergDestination of(
            String warehouse, String namespace, Map<String, String> tables, SparkSettings spark) {
        List<String> words = List.of((namespace.contains(".") ? namespace : "lakehouse." + namespace).split("\\.", -1));
        Map<EntityKind, String> named = new EnumMap<>(EntityKind.class);
        tables.forEach((kind, name) -> named.put(
                kindNamed(kind)
                        .orElseThrow(() -> new UsageException(
                                "--table takes user=NAME,item=NAME, not " + Strings.quote(kind) + ".")),
                name));
        IcebergDestination place =
                new IcebergDestination(warehouse, words.get(0), words.subList(1, words.size()), named, spark);
        if (place.table(EntityKind.USER).equalsIgnoreCase(place.table(EntityKind.ITEM))) {
            throw new UsageException("--table must give users and items a table each.");
        }
        return place;
    }

    public String table(EntityKind kind) {
        return tables.getOrDefault(kind, kind + "_features");
    }

    /** As Spark SQL knows it. */
    public String fullName(String table) {
        return namespace() + "." + table;
    }

    @Override
    public String toString() {
        String where = requireNonNull(catalogOptions().get(WAREHOUSE));
        return namespace() + " at " + new FileLocation(where);
    }

    static Optional<EntityKind> kindNamed(String name) {
        return KINDS.stream()
                .filter(kind -> kind.toString().equalsIgnoreCase(name.strip()))
                .findFirst();
    }

    static void checkName(String name) {
        if (!NAME.matcher(name).matches()) {
            throw new UsageException(
                    "A name in Iceberg takes letters, digits, _ and - here, unlike " + Strings.quote(name) + ".");
        }
    }

    String namespace() {
        return catalog + "." + String.join(".", namespaceLevels);
    }

    /** Hadoop's catalog, unless the settings choose another. Any other takes the warehouse as it was written. */
    Map<String, String> catalogOptions() {
        Map<String, String> options = new HashMap<>();
        spark.userSettings().forEach((key, value) -> {
            if (key.startsWith(prefix() + ".")) {
                options.put(key.substring(prefix().length() + 1), value);
            }
        });
        if (!options.containsKey("catalog-impl")) {
            options.putIfAbsent("type", "hadoop");
        }
        options.put(WAREHOUSE, isHadoop(options) ? FileLocation.parse(warehouse).text() : warehouse);
        // What is read back must come from the catalog.
        options.put("cache-enabled", "false");
        return options;
    }

    /** The namespace's folder, if the catalog is Hadoop's. */
    Optional<FileLocation> folder() {
        return Optional.of(warehouse)
                .filter(name -> isHadoop(catalogOptions()))
                .map(name -> FileLocation.parse(name).resolve(String.join("/", namespaceLevels)));
    }

    private static boolean isHadoop(Map<String, String> options) {
        return "hadoop".equalsIgnoreCase(options.get("type"));
    }

    SparkSettings sparkWithCatalog() {
        Map<String, String> conf = new HashMap<>(spark.conf());
        conf.put(prefix(), spark.userSettings().getOrDefault(prefix(), SPARK_CATALOG));
        catalogOptions().forEach((key, value) -> conf.put(prefix() + "." + key, value));
        return new SparkSettings(spark.master(), conf).withJarOf(SPARK_CATALOG);
    }

    /** Iceberg's failures come out in words, and without their causes, which may hold secrets. */
    <T> T callWithMaskedErrors(String what, Callable<T> work) {
        try {
            return work.call();
        } catch (LinkageError e) {
            throw new OpenrecException(
                    what + " " + this + ": a library is missing, or has the wrong version (" + e.getMessage()
                            + "). Run this through spark-submit, with Iceberg's jar and those of your catalog in --jars.");
        } catch (Exception e) {
            OpenrecException failure =
                    e instanceof OpenrecException known ? known : OpenrecException.because(what + " " + this, e);
            String message = String.valueOf(failure.getMessage());
            List<String> secrets = catalogOptions().entrySet().stream()
                    .filter(option -> SECRET.matcher(option.getKey()).matches()
                            && !option.getValue().isEmpty())
                    .map(Map.Entry::getValue)
                    .toList();
            for (String secret : secrets) {
                message = message.replaceAll("(?<!\\p{Alnum})" + Pattern.quote(secret) + "(?!\\p{Alnum})", "***");
            }
            throw secrets.isEmpty() ? failure : new OpenrecException(message, failure.details());
        }
    }

    private String prefix() {
        return "spark.sql.catalog." + catalog;
    }
}
