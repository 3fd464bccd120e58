package dev.openrec.history.generation;

import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.Feature;
import dev.openrec.core.feature.FeatureSet;
import dev.openrec.history.log.HistoryFile;
import dev.openrec.history.log.ImportProvenance;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a generation was made from and what it holds.
 *
 * @param asOfTime the chosen time or, in a generation of the present, the clock
 * @param columns the feature names of each kind of entity, in snapshot order
 * @param ledger null in a generation that a later one cannot start from
 * @param parts the generation's own Parquet files, so that a missing one is noticed
 * @param inputs null in a generation from before imports left receipts
 */
public record GenerationManifest(
        int format,
        String id,
        long asOfTime,
        int catalogVersion,
        String catalogSha256,
        Map<String, FeatureColumns> columns,
        GenerationCounts counts,
        @Nullable LedgerMetadata ledger,
        List<String> parts,
        String history,
        List<HistoryFile> files,
        ImportProvenance inputs) {

    public static final int FORMAT = 1;

    /** Whether its mutations were resolved by this version's rules, so that a job may start from them. */
    public boolean hasCurrentRules() {
        return ledger != null && ledger.rules() == LedgerMetadata.RULES;
    }

    /**
     * What a later generation needs, to start from this one's mutations.
     *
     * @param firstJunk the place and cause of one junk line for each reason
     * @param checksums the CRC-32C of each file of mutations, by name; null in a generation from before they were kept
     */
    public record LedgerMetadata(int rules, long rows, Map<String, String> firstJunk, Map<String, Long> checksums) {
        /** Raise it with any change to which messages are valid, which wins, or the table's columns. */
        public static final int RULES = 2;
    }

    public record FeatureColumns(List<String> numbers, List<String> strings) {
        public static Map<String, FeatureColumns> of(Catalog catalog) {
            Map<String, FeatureColumns> columns = new LinkedHashMap<>();
            for (EntityKind kind : EntityKind.values()) {
                FeatureSet features = catalog.featuresOf(kind);
                columns.put(
                        kind.toString(), new FeatureColumns(names(features.numeric()), names(features.preferred())));
            }
            return columns;
        }

        private static List<String> names(List<? extends Feature> features) {
            return features.stream().map(Feature::name).toList();
        }
    }
}
