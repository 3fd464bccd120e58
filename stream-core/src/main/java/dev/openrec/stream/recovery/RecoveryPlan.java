package dev.openrec.stream.recovery;

import dev.openrec.stream.folder.StreamCheckpoint;
import dev.openrec.stream.folder.UnreadHistory;
import dev.openrec.stream.kafka.OffsetTrackingConsumer;

/**
 * What an engine must do once {@link StartupChecks} have passed. The engine publishes no value until it has read all of
 * {@code unread} and then the topics up to their end offsets, so it never replaces a value with one from less input.
 *
 * @param checkpoint the last checkpoint that the data folder records
 * @param unread the history that the state lacks
 * @param consumer is positioned at the state's offsets, and has not polled yet
 * @param monitor makes the checks that must be repeated while the attempt runs
 * @param needsFullRepublish whether Redis may lack values, so that every key must be published again
 * @param lastRevision the engine must use only revisions and input epochs that are greater than this
 */
public record RecoveryPlan(
        StreamCheckpoint checkpoint,
        UnreadHistory unread,
        OffsetTrackingConsumer consumer,
        StoreMonitor monitor,
        boolean needsFullRepublish,
        long lastRevision) {}
