package dev.openrec.stores.recall;

import dev.openrec.core.recall.BuildRules;
import java.util.List;
import java.util.Map;

/**
 * What a build was made from, and what it holds.
 *
 * @param servedBy the kinds of store that it was written to
 * @param rows of each of its files, by path within the build
 */
public record BuildManifest(
        int format,
        String id,
        String history,
        BuildRules rules,
        Counts counts,
        List<String> servedBy,
        Map<String, Long> rows) {
    public static final int FORMAT = 1;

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
                .filter(file -> file.getKey().startsWith(Build.NEIGHBOURS))
                .mapToLong(Map.Entry::getValue)
                .sum();
    }
}
