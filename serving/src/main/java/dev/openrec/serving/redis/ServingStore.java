package dev.openrec.serving.redis;

import dev.openrec.core.serving.RedisWrite;
import dev.openrec.history.log.HistoryFile;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Redis as a stream uses it. After any failure, a new instance is needed. */
public interface ServingStore extends AutoCloseable {
    /** The receipt that the store holds. Call it after {@link #claim}: later calls fail if another has taken its place. */
    Optional<CommitMarker> readCommitMarker();

    boolean anySnapshotMatches(Predicate<String> test);

    /** Whether any data folder is recorded as feeding the store. */
    boolean isClaimed();

    /** Records that our data folder feeds the store. Fails if another does, unless we were told to adopt it. */
    void claim();

    /**
     * Applies the writes and the receipt at once, and stamps snapshots with its revision. Writes nothing, and throws
     * {@link OutageException}, if the store no longer has the last receipt.
     *
     * @return false, with nothing written, once for each time that a batch job has begun to write since this instance was made
     */
    boolean write(List<RedisWrite> writes, CommitMarker marker);

    /** Throws {@link OutageException} if the store no longer has the last receipt. */
    void checkIntact();

    /**
     * What is wrong with the store though it takes writes, each as a whole sentence that names the cause and the remedy. The
     * stream asks every few seconds, and shows the answer in its log, in {@code status} and at {@code /health}.
     */
    default List<String> problems() {
        return List.of();
    }

    /**
     * Whether the store evicts keys. Any sorted set may then be gone, so a change to one must come with all its members, in one
     * batch. The answer does not change: when the store does, a call throws {@link OutageException}.
     */
    default boolean isEvicting() {
        return false;
    }

    /** See {@link HistoryRollbackGuard#checkIsInHistory}. */
    void checkHistoryNotRolledBack();

    /** See {@link HistoryRollbackGuard#note}. Call it only after {@link #claim}. */
    void recordHistory(List<HistoryFile> files);

    void forgetNewestImport();

    @Override
    void close();
}
