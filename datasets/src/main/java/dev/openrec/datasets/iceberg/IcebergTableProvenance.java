package dev.openrec.datasets.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.Digests;
import dev.openrec.core.message.Strings;
import dev.openrec.history.generation.RebuildGenerationManifest;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The table properties that record which generation and columns an Iceberg table was made from. The user table and the
 * item table of a finished export have equal provenance.
 */
public record IcebergTableProvenance(SortedMap<String, String> properties) {
    static final String GENERATION = "openrec.generation";

    private static final int KNOWN_FORMAT = 1;
    private static final String FORMAT = "openrec.format";
    private static final String AS_OF_TIME = "openrec.as-of-time";
    private static final String CATALOG_VERSION = "openrec.catalog-version";
    private static final String CATALOG_SHA256 = "openrec.catalog-sha256";
    private static final String INPUTS_SHA256 = "openrec.input-manifest-sha256";
    private static final String OTHER_INPUTS = "openrec.other-history-files";
    private static final String TABLES = "openrec.tables";
    private static final String COLUMNS_SHA256 = "openrec.columns-sha256";
    /** This property is empty or missing if there are no custom features. The generation's id already implies it. */
    static final String CUSTOM_FEATURES_SHA256 = "openrec.custom-features-sha256";

    private static final List<String> KEYS = List.of(
            FORMAT,
            GENERATION,
            AS_OF_TIME,
            CATALOG_VERSION,
            CATALOG_SHA256,
            INPUTS_SHA256,
            OTHER_INPUTS,
            TABLES,
            COLUMNS_SHA256);

    /**
     * Includes a hash of the columns. Without it, a crash could leave new columns in one table and old columns in the
     * other unnoticed.
     */
    static IcebergTableProvenance of(RebuildGenerationManifest manifest, List<IcebergExportTableSchema> tables) {
        String columns =
                tables.stream().map(table -> table.columns().toString()).collect(Collectors.joining());
        SortedMap<String, String> properties = new TreeMap<>(Map.of(
                FORMAT, "" + KNOWN_FORMAT,
                GENERATION, manifest.id(),
                AS_OF_TIME, Instant.ofEpochSecond(manifest.asOfTime()).toString(),
                CATALOG_VERSION, "" + manifest.catalogVersion(),
                CATALOG_SHA256, manifest.catalogSha256(),
                INPUTS_SHA256, manifest.inputs().sha256(),
                OTHER_INPUTS, "" + manifest.inputs().otherFiles(),
                TABLES,
                        tables.stream()
                                .filter(table -> table.kind().isBuiltIn())
                                .map(IcebergExportTableSchema::name)
                                .collect(Collectors.joining(",")),
                COLUMNS_SHA256, Digests.sha256Of(columns.getBytes(UTF_8))));
        Stream.ofNullable(manifest.customFeaturesSha256())
                .forEach(hash -> properties.put(CUSTOM_FEATURES_SHA256, hash));
        return new IcebergTableProvenance(properties);
    }

    static IcebergTableProvenance fromTableProperties(Map<String, String> tableProperties) {
        SortedMap<String, String> ours = new TreeMap<>(tableProperties);
        ours.keySet()
                .removeIf(key -> !KEYS.contains(key)
                        && (!key.equals(CUSTOM_FEATURES_SHA256) || Strings.isBlank(tableProperties.get(key))));
        return new IcebergTableProvenance(ours);
    }

    /** Returns the names of the two tables that were exported together, or none if that property is missing. */
    List<String> tables() {
        return Stream.ofNullable(properties.get(TABLES))
                .flatMap(names -> Stream.of(names.split(",", -1)))
                .toList();
    }

    List<String> missingKeys() {
        return KEYS.stream().filter(key -> Strings.isBlank(properties.get(key))).toList();
    }

    List<String> differencesFrom(IcebergTableProvenance other) {
        return Stream.concat(KEYS.stream(), Stream.of(CUSTOM_FEATURES_SHA256))
                .filter(key -> !Objects.equals(properties.get(key), other.properties.get(key)))
                .toList();
    }
}
