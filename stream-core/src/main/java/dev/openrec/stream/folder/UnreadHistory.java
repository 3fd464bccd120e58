package dev.openrec.stream.folder;

import dev.openrec.core.ProgressListener;
import dev.openrec.history.log.HistoryFile;
import dev.openrec.history.log.HistoryLossPolicy;
import dev.openrec.history.log.RawHistoryMessageReader;
import dev.openrec.stream.metrics.StreamMetrics;
import dev.openrec.stream.seed.StateSeed;
import dev.openrec.stream.state.HBaseOutput;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** The history that a state has yet to read, as splits that can be read in parallel. Reading one twice is harmless. */
public final class UnreadHistory {
    private final StreamDataFolder folder;
    private final KnownHistoryFiles known;
    private final ProgressListener progress;
    private final List<HistoryFile> listedAtStart;
    private final Deque<HistoryFile> files = new ArrayDeque<>();
    private boolean announced;
    private int splitsInProgress;

    /** One file to read. */
    public record Split(RawHistoryMessageReader.Opener opener, HistoryFile file) {
        public String name() {
            return file.path();
        }
    }

    public UnreadHistory(
            StreamDataFolder folder, KnownHistoryFiles known, List<HistoryFile> history, ProgressListener progress) {
        this.folder = folder;
        this.known = known;
        this.progress = progress;
        this.listedAtStart = history;
        enqueueUnknown(history);
    }

    /**
     * Lists all of history for an empty standby state. With HBase, the rows are later written from every file, so all
     * files are verified here. Otherwise {@link StreamDataFolder#openSeed} verifies the few that will be read.
     */
    public static UnreadHistory ofStandbyState(StreamDataFolder folder, KnownHistoryFiles known, HBaseOutput hbase) {
        Predicate<HistoryFile> skipsVerification = file -> hbase == HBaseOutput.DISABLED;
        StreamDataFolder.ListedHistory history = folder.listHistory(HistoryLossPolicy.FAIL, skipsVerification);
        known.setFolderVersion(history.folderVersion());
        return new UnreadHistory(folder, known, history.files(), ProgressListener.SILENT);
    }

    /**
     * Brings a standby state close to the present. Each round reads what the stream wrote during the one before, and the
     * rounds end once they stop getting shorter.
     *
     * @param readAll reads until this {@link #isEmpty}, and counts the lines in {@code metrics}
     */
    public void readInRounds(StreamMetrics metrics, Runnable readAll) {
        readAll.run();
        long linesOfLastRound = Long.MAX_VALUE;
        while (true) {
            lookForFiles();
            long linesBefore = metrics.get(StreamMetrics.Counter.HISTORY_LINES_READ);
            readAll.run();
            long lines = metrics.get(StreamMetrics.Counter.HISTORY_LINES_READ) - linesBefore;
            if (lines == 0 || lines >= linesOfLastRound) {
                return;
            }
            linesOfLastRound = lines;
        }
    }

    /** Returns all the files that history had when this attempt began, whether or not the state has read them. */
    public List<HistoryFile> listedAtStart() {
        return listedAtStart;
    }

    /** Records that the state has all of the seed, whose history files then need not be read. */
    public void markLoaded(StateSeed seed) {
        seed.coveredFiles().forEach(file -> known.add(folder.lineageOf(file)));
        files.removeIf(file -> known.covers(file, folder));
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
        return files.isEmpty() && splitsInProgress == 0;
    }

    /** Returns empty if every file has been handed out. */
    public Optional<Split> next() {
        if (!announced && !files.isEmpty()) {
            progress.note("Folding in " + files.size() + (files.size() == 1 ? " history file." : " history files."));
        }
        announced = true;
        while (!files.isEmpty()) {
            HistoryFile file = files.remove();
            if (!known.covers(file, folder)) {
                splitsInProgress++;
                return Optional.of(new Split(folder.opener(file), file));
            }
        }
        return Optional.empty();
    }

    public void markRead(Split split) {
        known.add(folder.lineageOf(split.file()));
        splitsInProgress--;
    }

    private void enqueueUnknown(List<HistoryFile> listed) {
        listed.stream().filter(file -> !known.covers(file, folder)).forEach(files::add);
        announced = false;
    }
}
