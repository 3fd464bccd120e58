package dev.openrec.recall.store;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.recall.model.RecallBuildSettings;
import java.util.List;
import java.util.Map;

/**
 * Describes what a recall build was computed from, and which files it has.
 *
 * @param servedBy the kinds of store that the build was published to
 * @param i2iTable the prefix of the Redis keys of similar items; the default if the manifest has none
 * @param rows the number of rows in each file, by path within the build's folder
 */
public record RecallBuildManifest(
        int format,
        String id,
        String history,
        RecallBuildSettings rules,
        Counts counts,
        List<String> servedBy,
        String i2iTable,
        Map<String, Long> rows) {
    public static final int FORMAT = 1;

    public RecallBuildManifest {
        i2iTable = requireNonNullElse(i2iTable, RecallKeys.DEFAULT_I2I_TABLE);
    }

    /**
     * The size of the build's input. A user or an item is counted once for each of its scenes.
     *
     * @param events the events that show interest
     * @param tooLong the events left out because an id or a name is too long
     * @param newestTime the time of the newest event, in epoch seconds; 0 if there is none
     */
    public record Counts(
            long events, long tooLong, long newestTime, long scenes, long items, long users, long cappedUsers) {}

    public long similarities() {
        return rows.entrySet().stream()
                .filter(file -> file.getKey().startsWith(RecallBuildReader.NEIGHBOURS_FOLDER))
                .mapToLong(Map.Entry::getValue)
                .sum();
    }
}
