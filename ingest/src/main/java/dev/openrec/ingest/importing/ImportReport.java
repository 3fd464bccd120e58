package dev.openrec.ingest.importing;

import dev.openrec.history.files.FileLocation;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The result of an import or of a dry run.
 *
 * @param id the id by which the import can be undone; null in a dry run
 * @param replaced the earlier imports that this import removed
 * @param records the number of records in the input
 * @param imported the number of valid messages, by entity type
 * @param deletes how many of those messages are deletes
 * @param filtered the number of valid records that gave no message
 * @param excluded the number of valid messages that were left out, as erased or as expired
 * @param rejected the number of invalid records, by reason
 * @param firstRejected the place and cause of the first few rejections
 * @param actions the number of events, without deletes, by action
 * @param unusedActions the imported actions that no feature refers to by name
 * @param usedActions all the actions that some feature refers to by name
 * @param firstTime the earliest business time of the records; null if no record has one
 * @param newFiles how many of the {@code files} were not in history yet
 */
public record ImportReport(
        @Nullable String id,
        List<PreviousImport> replaced,
        long records,
        Map<String, Long> imported,
        long deletes,
        long filtered,
        Map<String, Long> excluded,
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

    /** The key in {@link #actions} for events without an action. */
    public static final String NO_ACTION = "(none)";

    /** The key in {@link #actions} for all actions after the first thousand distinct ones. */
    public static final String OTHER_ACTIONS = "(others)";
}
