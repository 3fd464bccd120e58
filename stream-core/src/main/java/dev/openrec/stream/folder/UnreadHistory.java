package dev.openrec.stream.folder;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OutageException;
import dev.openrec.core.ProgressListener;
import dev.openrec.history.log.HistoryFile;
import dev.openrec.history.log.RawHistoryMessageReader;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The history that a state has yet to read, as splits that can be read in parallel. Reading one twice is harmless. */
public final class UnreadHistory {
    private final StreamDataFolder folder;
    private final KnownHistoryFiles known;
    private final ProgressListener progress;
    private final Deque<RawHistoryMessageReader.Opener> generationFiles = new ArrayDeque<>();
    private final Deque<HistoryFile> files = new ArrayDeque<>();
    private List<HistoryFile> coveredByGeneration = List.of();
    private boolean loadingGeneration;
    private int splitsInProgress;

    /** One file to read. {@code file} is null if the split is one of the generation's mutation files. */
    public record Split(
            RawHistoryMessageReader.Opener opener, @Nullable HistoryFile file) {
        public String name() {
            return file == null ? "the generation" : file.path();
        }
    }

    /** A state that knows no file starts from the current generation, which holds only winners and so loads faster. */
    public UnreadHistory(
            StreamDataFolder folder, KnownHistoryFiles known, List<HistoryFile> history, ProgressListener progress) {
        this.folder = folder;
        this.known = known;
        this.progress = progress;
        if (known.isEmpty()) {
            try {
                folder.generationMadeFrom(history).ifPresent(seed -> {
                    progress.note("Loading generation " + seed.generation() + ".");
                    generationFiles.addAll(seed.mutationFiles());
                    coveredByGeneration = seed.coveredFiles();
                    loadingGeneration = !generationFiles.isEmpty();
                });
            } catch (OpenrecException e) {
                skipGeneration(e);
            }
        }
        enqueueUnknown(history);
    }

    /** Queues and returns the {@link StreamDataFolder#recentChanges}. Call it only while this {@link #isEmpty}. */
    public List<HistoryFile> lookForRecentFiles() {
        List<HistoryFile> found = folder.recentChanges();
        enqueueUnknown(found);
        return found;
    }

    /** Queues every new file that a batch job can have read. Call it only while this {@link #isEmpty}. */
    public void lookForFiles() {
        enqueueUnknown(folder.allChanges());
    }

    public boolean isEmpty() {
        return files.isEmpty() && generationFiles.isEmpty() && splitsInProgress == 0;
    }

    /** Returns empty if no split can start now. History files wait until the whole generation has been read. */
    public Optional<Split> next() {
        if (!generationFiles.isEmpty()) {
            splitsInProgress++;
            return Optional.of(new Split(generationFiles.remove(), null));
        }
        while (!loadingGeneration && !files.isEmpty()) {
            HistoryFile file = files.remove();
            if (!known.covers(file, folder)) {
                splitsInProgress++;
                return Optional.of(new Split(folder.opener(file), file));
            }
        }
        return Optional.empty();
    }

    public void markRead(Split split) {
        if (split.file() != null) {
            known.add(folder.lineageOf(split.file()));
        }
        splitsInProgress--;
        if (loadingGeneration && generationFiles.isEmpty() && splitsInProgress == 0) {
            loadingGeneration = false;
            coveredByGeneration.forEach(file -> known.add(folder.lineageOf(file)));
        }
    }

    /** Rethrows the failure of a history file. If a generation's file has failed, history is read instead. */
    public void markFailed(Split split, OutageException failure) {
        if (split.file() != null) {
            throw failure;
        }
        splitsInProgress--;
        if (loadingGeneration) {
            skipGeneration(failure);
        }
    }

    private void enqueueUnknown(List<HistoryFile> listed) {
        listed.stream().filter(file -> !known.covers(file, folder)).forEach(files::add);
        Set<HistoryFile> covered = loadingGeneration ? Set.copyOf(coveredByGeneration) : Set.of();
        long toRead = files.stream()
                .filter(file -> covered.isEmpty() || !folder.lineageOf(file).isCoveredBy(covered::contains))
                .count();
        if (toRead > 0) {
            progress.note("Folding in " + toRead + (toRead == 1 ? " history file." : " history files."));
        }
    }

    private void skipGeneration(OpenrecException failure) {
        progress.warn(failure.getMessage() + ". Reading all of history instead of the generation.");
        generationFiles.clear();
        loadingGeneration = false;
    }
}
