package dev.openrec.ingest.importing;

import dev.openrec.history.files.FileLocation;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What an import found, and what it did unless it was a dry run.
 *
 * @param id names the import for {@code --undo}; null in a dry run
 * @param replaced the earlier imports that it took out
 * @param imported valid records, by entity type
 * @param rejected bad records, by reason
 * @param firstRejected the place and cause of the first few
 * @param actions events that are not deletions, by action
 * @param unusedActions those that no feature singles out; {@code usedActions} are all that some feature does
 * @param firstTime the earliest of the records' own times, if any has one
 * @param newFiles how many of the {@code files} history did not have yet
 */
public record ImportReport(
        @Nullable String id,
        List<PreviousImport> replaced,
        long records,
        Map<String, Long> imported,
        Map<String, Long> rejected,
        List<String> firstRejected,
        Map<String, Long> actions,
        List<String> unusedActions,
        List<String> usedActions,
        @Nullable Instant firstTime,
        @Nullable Instant lastTime,
        List<String> notes,
        int files,
        int newFiles,
        @Nullable FileLocation rejectedFile) {

    /** Stands for the action of an event that has none. */
    public static final String NO_ACTION = "(none)";

    /** Stands for all actions past the first thousand. */
    public static final String OTHER_ACTIONS = "(others)";
}
