package dev.openrec.stream.run;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OutageException;
import dev.openrec.core.message.Message;
import dev.openrec.stores.history.HistoryFile;
import dev.openrec.stores.history.Lineage;
import dev.openrec.stores.history.MessageReader;
import dev.openrec.stream.archive.Archive;
import dev.openrec.stream.state.KnownFiles;
import dev.openrec.stream.state.Parallel;
import dev.openrec.stream.state.StreamState;
import dev.openrec.stream.state.Target;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Takes in the history files that the state lacks, a few lines at a time. Reading a file twice is harmless. */
final class HistoryIntake implements AutoCloseable {
    private static final int LINES_AT_ONCE = 2000;
    private static final int BYTES_AT_ONCE = 1 << 20;

    private final Context context;
    private final Archive archive;
    private final StreamState state;
    private final Deque<Supplier<MessageReader>> seedParts = new ArrayDeque<>();
    private final Deque<HistoryFile> files = new ArrayDeque<>();
    private List<HistoryFile> coveredBySeed = List.of();
    private @Nullable MessageReader reader;

    /** Lines that have been read, but for which the state had no room. */
    private final List<MessageReader.Stored> untaken = new ArrayList<>();

    /** A state that has no file yet starts from the current generation, which saves reading repeats and losers. */
    HistoryIntake(Context context, Archive archive, StreamState state, List<HistoryFile> history) {
        this.context = context;
        this.archive = archive;
        this.state = state;
        if (state.files().isEmpty()) {
            try {
                archive.seedWithin(history).ifPresent(seed -> {
                    context.progress().note("Loading generation " + seed.generation() + ".");
                    seedParts.addAll(seed.parts());
                    coveredBySeed = seed.covers();
                });
            } catch (OpenrecException e) {
                doWithoutSeed(e);
            }
        }
        offer(history);
    }

    /** Does nothing while files are waiting already. */
    void lookForFiles() {
        if (!hasMore()) {
            offer(archive.changedFiles());
        }
    }

    boolean hasMore() {
        return !files.isEmpty();
    }

    void readSome(Consumer<Target> marks) {
        if (seedParts.isEmpty()) {
            HistoryFile file = files.getFirst();
            if (reader == null && untaken.isEmpty() && isKnown(file)) {
                files.removeFirst();
            } else if (readToEnd(() -> archive.read(file), file.path(), marks)) {
                state.files().add(archive.lineageOf(files.removeFirst()));
            }
            return;
        }
        try {
            if (readToEnd(seedParts.getFirst(), "the generation", marks)) {
                var unused = seedParts.removeFirst();
                if (seedParts.isEmpty()) {
                    coveredBySeed.forEach(state.files()::add);
                }
            }
        } catch (OutageException e) {
            doWithoutSeed(e);
        }
    }

    @Override
    public void close() {
        MessageReader open = reader;
        reader = null;
        if (open != null) {
            open.close();
        }
    }

    private void offer(List<HistoryFile> listed) {
        listed.stream().filter(file -> !isKnown(file)).forEach(files::add);
        Set<HistoryFile> covered = seedParts.isEmpty() ? Set.of() : Set.copyOf(coveredBySeed);
        long toRead = files.stream()
                .filter(file -> covered.isEmpty() || !archive.lineageOf(file).isCoveredBy(covered::contains))
                .count();
        if (toRead > 0) {
            context.progress().note("Folding in " + toRead + (toRead == 1 ? " history file." : " history files."));
        }
    }

    /** A merged file is known once all that it holds is, and is noted in their place. */
    private boolean isKnown(HistoryFile file) {
        KnownFiles known = state.files();
        if (known.contains(file)) {
            return true;
        }
        Lineage lineage = archive.lineageOf(file);
        boolean covered = lineage.isCoveredBy(known::contains);
        if (covered) {
            known.add(lineage);
        }
        return covered;
    }

    /** Returns whether the end came within this turn's share of lines. */
    private boolean readToEnd(Supplier<MessageReader> opener, String source, Consumer<Target> marks) {
        if (reader == null && untaken.isEmpty()) {
            reader = opener.get();
        }
        List<MessageReader.Stored> lines = untaken.isEmpty() ? nextLines() : List.copyOf(untaken);
        untaken.clear();
        Parallel.inOrder(
                lines,
                line -> Parsed.of(line, () -> state.prepare(Message.parse(line.line(), line.type()), true)),
                parsed -> {
                    if (untaken.isEmpty() && !state.isOverfull()) {
                        take(parsed, source, marks);
                    } else {
                        untaken.add(parsed.source());
                    }
                });
        return reader == null && untaken.isEmpty();
    }

    private List<MessageReader.Stored> nextLines() {
        List<MessageReader.Stored> lines = new ArrayList<>();
        for (long bytes = 0; reader != null && lines.size() < LINES_AT_ONCE && bytes < BYTES_AT_ONCE; ) {
            MessageReader.Stored stored = reader.next();
            if (stored == null) {
                close();
            } else {
                lines.add(stored);
                bytes += stored.line().length;
            }
        }
        return lines;
    }

    private void take(Parsed<MessageReader.Stored> line, String source, Consumer<Target> marks) {
        context.vitals().add(Vitals.Count.HISTORY_LINES_READ, 1);
        if (line.arrived() != null) {
            state.applyLine(line.arrived(), marks);
            return;
        }
        if (context.vitals().get(Vitals.Count.HISTORY_JUNK) == 0) {
            context.progress()
                    .note("Passing over junk in history, first in " + source + ": "
                            + requireNonNull(line.why()).detail());
        }
        context.vitals().add(Vitals.Count.HISTORY_JUNK, 1);
    }

    private void doWithoutSeed(OpenrecException why) {
        context.progress().note(why.getMessage() + ". Reading all of history instead of the generation.");
        seedParts.clear();
        untaken.clear();
        close();
    }
}
