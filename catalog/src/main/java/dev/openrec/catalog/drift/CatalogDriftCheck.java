package dev.openrec.catalog.drift;

import static java.util.Objects.requireNonNull;

import dev.openrec.catalog.hive.HiveDailyFeatureTables;
import dev.openrec.catalog.hive.HiveHistoryTables;
import dev.openrec.client.connection.RedisAddress;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.catalog.DriftFinding;
import dev.openrec.core.feature.CatalogStamp;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.folder.FeatureCatalogStore;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs every requested drift check, and changes nothing.
 *
 * @param catalogFile the file to check; null for the catalog in use
 * @param checksGeneration whether to check the current generation, which is done if the user named the data folder
 * @param redis null to skip that check; the same goes for {@code hive} and {@code iceberg}
 * @param dailyLocation supplies the address under which Hive sees the daily features' folder
 */
public record CatalogDriftCheck(
        DataFolder data,
        @Nullable String catalogFile,
        List<String> copies,
        boolean checksGeneration,
        @Nullable RedisAddress redis,
        int sampleSize,
        @Nullable HiveHistoryTables hive,
        Supplier<String> dailyLocation,
        @Nullable ExternalCheck iceberg) {
    private static final String HIVE = "hive";
    private static final String ICEBERG = "iceberg";

    /** A check that another module supplies. {@code place} says what is checked, and must not contain secrets. */
    public record ExternalCheck(String place, Supplier<List<DriftFinding>> findings) {}

    /** {@code stamp} is null if the catalog could not be read. */
    public record Report(@Nullable CatalogStamp stamp, List<CatalogDriftCheckResult> results) {
        public CatalogDriftCheckResult.Outcome outcome() {
            return Collections.max(
                    results.stream().map(CatalogDriftCheckResult::outcome).toList());
        }
    }

    /** Lists what the checks will read, without secrets. They always read the data folder for its past catalogs. */
    public List<String> places() {
        List<String> places = new ArrayList<>();
        if (catalogFile != null) {
            places.add(catalogFile);
        }
        places.addAll(copies);
        places.add(data.root().toString());
        if (redis != null) {
            places.add(redis.toString());
        }
        if (hive != null) {
            places.add("Hive's " + hive);
        }
        if (iceberg != null) {
            places.add("Iceberg's " + iceberg.place());
        }
        return places;
    }

    public Report run() {
        LoadedCatalog loaded;
        try {
            loaded = LoadedCatalog.of(catalogFile, data);
        } catch (OpenrecException unreadable) {
            return report(CatalogDriftCheckResult.failed(CatalogDefinitionCheck.NAME, unreadable), null);
        }
        Supplier<CatalogDriftCheckResult> check =
                () -> CatalogDefinitionCheck.of(loaded, new FeatureCatalogStore(data));
        return report(CatalogDriftCheckResult.attempt(CatalogDefinitionCheck.NAME, check), loaded);
    }

    private Report report(CatalogDriftCheckResult definitions, @Nullable LoadedCatalog catalog) {
        List<CatalogDriftCheckResult> results = new ArrayList<>(List.of(definitions));
        if (copies.isEmpty()) {
            results.add(notRequested(CatalogCopyCheck.NAME, OptionNameInMessage.AGAINST + " FILE"));
        }
        for (String copy : copies) {
            results.add(compare(catalog, CatalogCopyCheck.NAME, file -> CatalogCopyCheck.of(file, copy)));
        }
        results.add(
                redis == null
                        ? notRequested(RedisCatalogDriftCheck.NAME, OptionNameInMessage.REDIS + " URL")
                        : compare(catalog, RedisCatalogDriftCheck.NAME, this::checkRedis));
        results.add(
                checksGeneration
                        ? compare(catalog, RebuildGenerationDriftCheck.NAME, file -> checkDataFolder(file))
                        : notRequested(RebuildGenerationDriftCheck.NAME, OptionNameInMessage.DATA + " DIR"));
        results.add(hive == null ? notRequested(HIVE, OptionNameInMessage.HIVE + " URL") : checkHive(hive));
        results.add(
                iceberg == null
                        ? notRequested(ICEBERG, OptionNameInMessage.ICEBERG + " WAREHOUSE")
                        : checkIceberg(iceberg));
        return new Report(catalog == null ? null : catalog.stamp(), results);
    }

    /** A file of custom features is also compared with those in use, since it is drift if it was never put to use. */
    private CatalogDriftCheckResult checkDataFolder(LoadedCatalog catalog) {
        CatalogDriftCheckResult generation = RebuildGenerationDriftCheck.of(catalog.stamp(), data);
        List<DriftFinding> unused =
                catalog.isCustomFeatureFile() && catalog.findings().isEmpty()
                        ? CustomFeatureComparison.findings(
                                "not-in-use",
                                catalog,
                                LoadedCatalog.of(null, data),
                                "Run 'openrec catalog " + OptionNameInMessage.USE + " FILE'.")
                        : List.of();
        return unused.isEmpty()
                ? generation
                : CatalogDriftCheckResult.of(generation.name(), data.root().toString(), unused);
    }

    private CatalogDriftCheckResult checkRedis(LoadedCatalog catalog) {
        return new RedisCatalogDriftCheck(catalog, sampleSize).run(requireNonNull(redis));
    }

    private CatalogDriftCheckResult checkHive(HiveHistoryTables history) {
        return CatalogDriftCheckResult.attempt(HIVE, () -> {
            List<DriftFinding> findings = new ArrayList<>(history.drift());
            findings.addAll(
                    HiveDailyFeatureTables.of(history, data, dailyLocation).drift());
            return CatalogDriftCheckResult.of(HIVE, history.toString(), findings);
        });
    }

    private static CatalogDriftCheckResult checkIceberg(ExternalCheck check) {
        return CatalogDriftCheckResult.attempt(
                ICEBERG,
                () -> CatalogDriftCheckResult.of(
                        ICEBERG, check.place(), check.findings().get()));
    }

    private static CatalogDriftCheckResult compare(
            @Nullable LoadedCatalog catalog, String name, Function<LoadedCatalog, CatalogDriftCheckResult> check) {
        return catalog == null
                ? CatalogDriftCheckResult.skipped(name, "there is no catalog to compare it with")
                : CatalogDriftCheckResult.attempt(name, () -> check.apply(catalog));
    }

    private static CatalogDriftCheckResult notRequested(String name, String missingOption) {
        return CatalogDriftCheckResult.skipped(name, "no " + missingOption);
    }
}
