package dev.openrec.recall.store;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.recall.model.RecallBuildRules;
import java.util.List;
import java.util.Map;

/**
 * What a build was made from, and what it holds.
 *
 * @param servedBy the kinds of store that it was written to
 * @param i2iTable what the keys of its similar items begin with in Redis; the default if the manifest names none
 * @param rows of each of its files, by path within the build
 */
public record RecallBuildManifest(
        int format,
        String id,
        String history,
        RecallBuildRules rules,
        Counts counts,
        List<String> servedBy,
        String i2iTable,
        Map<String, Long> rows) {
    public static final int FORMAT = 1;

    public RecallBuildManifest {
        i2iTable = requireNonNullElse(i2iTable, RecallKeys.DEFAULT_I2I_TABLE);
    }

    /**
     * A user or an item counts once for each of its scenes.
     *
     * @param events those that show interest
     * @param tooLong events that were left out for the length of a name
     * @param newestTime of the events, in epoch seconds; 0 without any
     */
    public record Counts(
            long events, long tooLong, long newestTime, long scenes, long items, long users, long cappedUsers) {}

    public long similarities() {
        return rows.entrySet().stream()
                .filter(file -> file.getKey().startsWith(StoredRecallBuild.NEIGHBOURS))
                .mapToLong(Map.Entry::getValue)
                .sum();
    }
}
