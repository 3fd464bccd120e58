package dev.openrec.stream.archive;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OutageException;
import dev.openrec.core.Progress;
import dev.openrec.stores.history.HistoryFile;
import dev.openrec.stores.history.MessageReader;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The history that a state lacks, as parts that may be read side by side. Reading a part twice is harmless. */
public final class Unread {
    private final Archive archive;
    private final KnownFiles known;
    private final Progress progress;
    private final Deque<MessageReader.Opener> seedParts = new ArrayDeque<>();
    private final Deque<HistoryFile> files = new ArrayDeque<>();
    private List<HistoryFile> coveredBySeed = List.of();
    private boolean seeding;
    private int beingRead;

    /** {@code file} is null for a part of the generation. */
    public record Part(
            MessageReader.Opener opener, @Nullable HistoryFile file) {
        public String name() {
            return file == null ? "the generation" : file.path();
        }
    }

    /** A state that has no file yet starts from the current generation, which saves reading repeats and losers. */
    public Unread(Archive archive, KnownFiles known, List<HistoryFile> history, Progress progress) {
        this.archive = archive;
        this.known = known;
        this.progress = progress;
        if (known.isEmpty()) {
            try {
                archive.seedWithin(history).ifPresent(seed -> {
                    progress.note("Loading generation " + seed.generation() + ".");
                    seedParts.addAll(seed.parts());
                    coveredBySeed = seed.covers();
                    seeding = !seedParts.isEmpty();
                });
            } catch (OpenrecException e) {
                doWithoutSeed(e);
            }
        }
        offer(history);
    }

    /** Looks where new files are likely, and returns those that it finds. Call it only while this {@link #isEmpty}. */
    public List<HistoryFile> lookForRecentFiles() {
        List<HistoryFile> found = archive.recentChanges();
        offer(found);
        return found;
    }

    /** Finds every file that a batch job can have read. Call it only while this {@link #isEmpty}. */
    public void lookForFiles() {
        offer(archive.allChanges());
    }

    public boolean isEmpty() {
        return files.isEmpty() && seedParts.isEmpty() && beingRead == 0;
    }

    /** Empty if there is nothing to begin before the parts that are being read are {@link #done}. */
    public Optional<Part> next() {
        Part next = seedParts.isEmpty() ? null : new Part(seedParts.remove(), null);
        while (next == null && !seeding && !files.isEmpty()) {
            HistoryFile file = files.remove();
            next = known.covers(file, archive) ? null : new Part(archive.opener(file), file);
        }
        beingRead += next == null ? 0 : 1;
        return Optional.ofNullable(next);
    }

    public void done(Part part) {
        if (part.file() != null) {
            known.add(archive.lineageOf(part.file()));
        }
        beingRead--;
        if (seeding && seedParts.isEmpty() && beingRead == 0) {
            seeding = false;
            coveredBySeed.forEach(file -> known.add(archive.lineageOf(file)));
        }
    }

    /** Throws the failure, unless history can stand in for the part. */
    public void failed(Part part, OutageException why) {
        if (part.file() != null) {
            throw why;
        }
        beingRead--;
        if (seeding) {
            doWithoutSeed(why);
        }
    }

    private void offer(List<HistoryFile> listed) {
        listed.stream().filter(file -> !known.covers(file, archive)).forEach(files::add);
        Set<HistoryFile> covered = seeding ? Set.copyOf(coveredBySeed) : Set.of();
        long toRead = files.stream()
                .filter(file -> covered.isEmpty() || !archive.lineageOf(file).isCoveredBy(covered::contains))
                .count();
        if (toRead > 0) {
            progress.note("Folding in " + toRead + (toRead == 1 ? " history file." : " history files."));
        }
    }

    private void doWithoutSeed(OpenrecException why) {
        progress.note(why.getMessage() + ". Reading all of history instead of the generation.");
        seedParts.clear();
        seeding = false;
    }
}
