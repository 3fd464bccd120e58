package dev.openrec.history.generation;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.CatalogStamp;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityKindFeatures;
import dev.openrec.core.feature.Feature;
import dev.openrec.core.feature.ValueType;
import dev.openrec.core.snapshot.TilingPolicy;
import dev.openrec.history.log.HistoryFile;
import dev.openrec.history.log.HistoryInputProvenance;
import dev.openrec.history.log.HistoryListing;
import dev.openrec.history.tables.GenerationTables;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Describes a generation's inputs and contents.
 *
 * @param asOfTime the time that the user chose, or else the time of the rebuild
 * @param columns the feature names of each kind of entity, in snapshot order
 * @param maxBuckets the {@linkplain TilingPolicy.Budget tiling} of the generation's snapshots
 * @param tables null in format 1, which stored finished snapshots instead
 * @param parts the Parquet files of format 1; null in later formats
 * @param files the history files that were read
 * @param exclusionsVersion the version of the {@link Exclusions} that applied to those files
 * @param inputs the imported files that those history files came from
 */
public record RebuildGenerationManifest(
        int format,
        String id,
        long asOfTime,
        int catalogVersion,
        String catalogSha256,
        @Nullable String customFeaturesSha256,
        Map<String, FeatureColumns> columns,
        RebuildGenerationCounts counts,
        int maxBuckets,
        @Nullable GenerationTables tables,
        @Nullable List<String> parts,
        String history,
        List<HistoryFile> files,
        long exclusionsVersion,
        HistoryInputProvenance inputs) {
    public static final int FORMAT = 2;

    /** Describes tables that were made from this listing of history. */
    public static RebuildGenerationManifest of(
            String id,
            long asOfTime,
            Catalog catalog,
            TilingPolicy.Budget tiling,
            GenerationTables tables,
            HistoryListing history,
            HistoryInputProvenance inputs) {
        return new RebuildGenerationManifest(
                FORMAT,
                id,
                asOfTime,
                catalog.version(),
                catalog.sha256(),
                catalog.stamp().customFeaturesOrNull(),
                FeatureColumns.of(catalog),
                RebuildGenerationCounts.of(tables),
                tiling.maxBuckets(),
                tables,
                /* parts= */ null,
                history.folder().toString(),
                history.files(),
                history.exclusions().version(),
                inputs);
    }

    /** Fails if the manifest has no inputs. Only an Iceberg export needs them, so other jobs can still read it. */
    @Override
    public HistoryInputProvenance inputs() {
        if (inputs == null) {
            throw new OpenrecException("The manifest of generation " + id
                    + " does not list its input files. Make a new generation with 'openrec rebuild'.");
        }
        return inputs;
    }

    public CatalogStamp stamp() {
        return new CatalogStamp(catalogVersion, catalogSha256).withCustomFeatures(customFeaturesSha256);
    }

    /** Returns the kinds of entity that the generation has features for, the built-in ones first. */
    public List<EntityKind> kinds() {
        return columns.keySet().stream().map(EntityKind::new).sorted().toList();
    }

    /** Whether the generation has tables that were made by this version's rules. Only then may a job start from it. */
    public boolean hasCurrentRules() {
        return tables != null && tables.rules() == GenerationTables.RULES;
    }

    public record FeatureColumns(
            List<String> numbers,
            List<String> strings,
            @JsonSetter(nulls = Nulls.AS_EMPTY) Map<String, ValueType> custom) {
        public static Map<String, FeatureColumns> of(Catalog catalog) {
            Map<String, FeatureColumns> columns = new LinkedHashMap<>();
            for (EntityKind kind : catalog.kinds()) {
                EntityKindFeatures features = catalog.featuresOf(kind);
                Map<String, ValueType> custom = new LinkedHashMap<>();
                features.custom().forEach(feature -> custom.put(feature.name(), feature.type()));
                columns.put(
                        kind.toString(),
                        new FeatureColumns(names(features.numeric()), names(features.preferred()), custom));
            }
            return columns;
        }

        private static List<String> names(List<? extends Feature> features) {
            return features.stream().map(Feature::name).toList();
        }
    }
}
