package dev.openrec.stream.folder;

import dev.openrec.core.OutageException;
import dev.openrec.core.feature.Catalog;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.log.CompactionLineage;
import dev.openrec.history.log.HistoryFile;
import dev.openrec.history.log.HistoryLossPolicy;
import dev.openrec.history.log.RawMessageReader;
import dev.openrec.stream.metrics.StreamPause;
import dev.openrec.stream.runtime.RestartRequiredException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The data folder. Every write first checks the lease. An {@link OutageException} leaves the instance usable. */
public interface StreamDataFolder {
    /** A generation's mutations, which stand in for the history files that it was made from. */
    record GenerationSeed(
            String generation, List<HistoryFile> coveredFiles, List<RawMessageReader.Opener> mutationFiles) {}

    /** All of history's files, and the version of the data folder that they belong to. */
    record ListedHistory(List<HistoryFile> files, KnownHistoryFiles.FolderVersion folderVersion) {}

    /** Takes the lease the first time. Fails for good if another stream has it, or has taken it since. */
    void holdLease();

    /** The one in use at this moment. */
    Catalog catalog();

    /**
     * Lists all of history.
     *
     * @param known says which files the caller has read, and so need not be checked byte by byte
     */
    ListedHistory listHistory(HistoryLossPolicy onLoss, Predicate<HistoryFile> known);

    /**
     * Returns the files that have appeared or grown since the last listing, without the damaged ones. A change in a quiet folder may be found only
     * by a later call. Throws {@link RestartRequiredException} if records have left history since {@link #listHistory}.
     */
    List<HistoryFile> recentChanges();

    /** As {@link #recentChanges}, but it lists every folder. */
    List<HistoryFile> allChanges();

    /** Describes the files that history has lost since {@link #listHistory}. */
    List<String> problems();

    RawMessageReader.Opener opener(HistoryFile file);

    CompactionLineage lineageOf(HistoryFile file);

    /** The current generation, if it was made from nothing but these files as they are now, or what they hold. */
    Optional<GenerationSeed> generationMadeFrom(List<HistoryFile> files);

    /** Writes the records to durable files that are not yet part of history. */
    PendingFiles stage(HistoryBuffer buffer);

    /** Moves staged files into place, and returns the new history files. A failure may leave some of them moved. */
    List<HistoryFile> publish(PendingFiles staged);

    Optional<StreamCheckpoint> checkpoint();

    void writeCheckpoint(StreamCheckpoint checkpoint);

    /** See {@link DataFolder#durableWatermark}. */
    Optional<Instant> durableWatermark();

    void advanceWatermark(Instant mark);

    /** Null once the stream has resumed. */
    void reportPause(@Nullable StreamPause pause);
}
