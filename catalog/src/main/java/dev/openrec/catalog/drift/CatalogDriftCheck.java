package dev.openrec.catalog.drift;

import dev.openrec.catalog.hive.HiveDailyFeatureTables;
import dev.openrec.catalog.hive.HiveHistoryTables;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.catalog.CatalogFile;
import dev.openrec.core.catalog.DriftFinding;
import dev.openrec.core.feature.CatalogStamp;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.folder.FeatureCatalogStore;
import dev.openrec.serving.redis.connection.RedisAddress;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Checks all that it is given, and changes nothing.
 *
 * @param catalogFile null for the catalog in use
 * @param checksGeneration whether the data folder was named, rather than assumed
 * @param redis null to skip it; so are {@code hive} and {@code iceberg}
 * @param dailyLocation the daily features' folder as Hive must know it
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

    /** A check that another module makes. {@code place} has no secrets. */
    public record ExternalCheck(String place, Supplier<List<DriftFinding>> findings) {}

    /** {@code stamp} is null if the catalog could not be read. */
    public record Report(@Nullable CatalogStamp stamp, List<DriftCheckResult> sections) {
        public DriftCheckResult.Outcome outcome() {
            return Collections.max(
                    sections.stream().map(DriftCheckResult::outcome).toList());
        }
    }

    /** What it will read, without secrets. The data folder is always one: it knows which versions have been used. */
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
        LoadedCatalog given;
        try {
            given = LoadedCatalog.of(catalogFile, data);
        } catch (OpenrecException unreadable) {
            return reportAfter(DriftCheckResult.failed(CatalogDefinitionCheck.NAME, unreadable), Optional.empty());
        }
        return reportAfter(
                DriftCheckResult.attempt(
                        CatalogDefinitionCheck.NAME,
                        () -> CatalogDefinitionCheck.of(given, new FeatureCatalogStore(data))),
                Optional.of(given.file()));
    }

    private Report reportAfter(DriftCheckResult ofCatalog, Optional<CatalogFile> catalog) {
        List<DriftCheckResult> sections = new ArrayList<>(List.of(ofCatalog));
        if (copies.isEmpty()) {
            sections.add(DriftCheckResult.skipped(CatalogCopyCheck.NAME, "no --against FILE"));
        }
        copies.forEach(
                copy -> sections.add(against(catalog, CatalogCopyCheck.NAME, file -> CatalogCopyCheck.of(file, copy))));
        RedisAddress address = redis;
        sections.add(
                address == null
                        ? DriftCheckResult.skipped(RedisSnapshotDriftCheck.NAME, "no --redis URL")
                        : against(
                                catalog,
                                RedisSnapshotDriftCheck.NAME,
                                file -> new RedisSnapshotDriftCheck(file, sampleSize).run(address)));
        sections.add(
                checksGeneration
                        ? against(
                                catalog, GenerationDriftCheck.NAME, file -> GenerationDriftCheck.of(file.stamp(), data))
                        : DriftCheckResult.skipped(GenerationDriftCheck.NAME, "no --data DIR"));
        HiveHistoryTables tables = hive;
        sections.add(
                tables == null
                        ? DriftCheckResult.skipped(HIVE, "no --hive URL")
                        : DriftCheckResult.attempt(
                                HIVE,
                                () -> DriftCheckResult.of(
                                        HIVE,
                                        tables.toString(),
                                        Stream.concat(
                                                        tables.drift().stream(),
                                                        HiveDailyFeatureTables.of(tables, data, dailyLocation)
                                                                .drift()
                                                                .stream())
                                                .toList())));
        ExternalCheck lakehouse = iceberg;
        sections.add(
                lakehouse == null
                        ? DriftCheckResult.skipped(ICEBERG, "no --iceberg WAREHOUSE")
                        : DriftCheckResult.attempt(
                                ICEBERG,
                                () -> DriftCheckResult.of(
                                        ICEBERG,
                                        lakehouse.place(),
                                        lakehouse.findings().get())));
        return new Report(catalog.map(CatalogFile::stamp).orElse(null), sections);
    }

    private static DriftCheckResult against(
            Optional<CatalogFile> catalog, String name, Function<CatalogFile, DriftCheckResult> check) {
        return catalog.map(file -> DriftCheckResult.attempt(name, () -> check.apply(file)))
                .orElseGet(() -> DriftCheckResult.skipped(name, "there is no catalog to hold it against"));
    }
}
