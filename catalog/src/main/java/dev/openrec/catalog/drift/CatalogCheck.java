package dev.openrec.catalog.drift;

import dev.openrec.catalog.hive.HiveDaily;
import dev.openrec.catalog.hive.HiveHistory;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.catalog.CatalogFile;
import dev.openrec.core.catalog.Finding;
import dev.openrec.core.feature.Stamp;
import dev.openrec.stores.folder.Catalogs;
import dev.openrec.stores.folder.DataFolder;
import dev.openrec.stores.redis.RedisAddress;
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
public record CatalogCheck(
        DataFolder data,
        @Nullable String catalogFile,
        List<String> copies,
        boolean checksGeneration,
        @Nullable RedisAddress redis,
        int sampleSize,
        @Nullable HiveHistory hive,
        Supplier<String> dailyLocation,
        @Nullable Other iceberg) {
    private static final String HIVE = "hive";
    private static final String ICEBERG = "iceberg";

    /** A check that another module makes. {@code place} has no secrets. */
    public record Other(String place, Supplier<List<Finding>> findings) {}

    /** {@code stamp} is null if the catalog could not be read. */
    public record Report(@Nullable Stamp stamp, List<Section> sections) {
        public Section.Outcome outcome() {
            return Collections.max(sections.stream().map(Section::outcome).toList());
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
        GivenCatalog given;
        try {
            given = GivenCatalog.of(catalogFile, data);
        } catch (OpenrecException unreadable) {
            return reportAfter(Section.failed(DefinitionCheck.NAME, unreadable), Optional.empty());
        }
        return reportAfter(
                Section.attempt(DefinitionCheck.NAME, () -> DefinitionCheck.of(given, new Catalogs(data))),
                Optional.of(given.file()));
    }

    private Report reportAfter(Section ofCatalog, Optional<CatalogFile> catalog) {
        List<Section> sections = new ArrayList<>(List.of(ofCatalog));
        if (copies.isEmpty()) {
            sections.add(Section.skipped(CopyCheck.NAME, "no --against FILE"));
        }
        copies.forEach(copy -> sections.add(against(catalog, CopyCheck.NAME, file -> CopyCheck.of(file, copy))));
        RedisAddress address = redis;
        sections.add(
                address == null
                        ? Section.skipped(RedisCheck.NAME, "no --redis URL")
                        : against(catalog, RedisCheck.NAME, file -> new RedisCheck(file, sampleSize).on(address)));
        sections.add(
                checksGeneration
                        ? against(catalog, GenerationCheck.NAME, file -> GenerationCheck.of(file.stamp(), data))
                        : Section.skipped(GenerationCheck.NAME, "no --data DIR"));
        HiveHistory tables = hive;
        sections.add(
                tables == null
                        ? Section.skipped(HIVE, "no --hive URL")
                        : Section.attempt(
                                HIVE,
                                () -> Section.of(
                                        HIVE,
                                        tables.toString(),
                                        Stream.concat(
                                                        tables.drift().stream(),
                                                        HiveDaily.of(tables, data, dailyLocation).drift().stream())
                                                .toList())));
        Other lakehouse = iceberg;
        sections.add(
                lakehouse == null
                        ? Section.skipped(ICEBERG, "no --iceberg WAREHOUSE")
                        : Section.attempt(
                                ICEBERG,
                                () -> Section.of(
                                        ICEBERG,
                                        lakehouse.place(),
                                        lakehouse.findings().get())));
        return new Report(catalog.map(CatalogFile::stamp).orElse(null), sections);
    }

    private static Section against(Optional<CatalogFile> catalog, String name, Function<CatalogFile, Section> check) {
        return catalog.map(file -> Section.attempt(name, () -> check.apply(file)))
                .orElseGet(() -> Section.skipped(name, "there is no catalog to hold it against"));
    }
}
