package dev.openrec.stream.fake;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.feature.BuiltInFeatures;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.message.EntityType;
import dev.openrec.stores.folder.RejectedRecord;
import dev.openrec.stores.history.HistoryBatch;
import dev.openrec.stores.history.HistoryFile;
import dev.openrec.stores.history.Lineage;
import dev.openrec.stores.history.MessageReader;
import dev.openrec.stream.archive.Archive;
import dev.openrec.stream.archive.Arrivals;
import dev.openrec.stream.archive.Checkpoint;
import dev.openrec.stream.archive.KnownFiles;
import dev.openrec.stream.archive.Pause;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The data folder, in memory. */
public final class FakeArchive implements Archive {
    public final List<RejectedRecord> rejected = new ArrayList<>();
    public Catalog catalog = BuiltInFeatures.CATALOG;

    private final Map<HistoryFile, List<byte[]>> files = new LinkedHashMap<>();

    /** What each file held when it had that size. A reader stops at the size that was listed. */
    private final Map<HistoryFile, List<byte[]>> contents = new HashMap<>();

    private final Faults faults;
    private int filesMade;
    private List<HistoryFile> generation = List.of();
    private Checkpoint checkpoint;
    private Instant mark;

    public FakeArchive(Faults faults) {
        this.faults = faults;
    }

    /** What a backup keeps. */
    public record Backup(
            Set<HistoryFile> files,
            List<RejectedRecord> rejected,
            List<HistoryFile> generation,
            Checkpoint checkpoint,
            Instant mark) {}

    public HistoryFile addFile(EntityType type, String day, List<byte[]> lines) {
        return put(type + "/dt=" + day + "/part-import-" + filesMade++, lines);
    }

    /** Adds a line to the type's newest imported file, as a copy that is still under way does. Returns false if there is none. */
    public boolean grow(EntityType type, byte[] line) {
        Optional<HistoryFile> newest = files.keySet().stream()
                .filter(file -> file.entityType() == type && !isStreamed(file))
                .reduce((older, newer) -> newer);
        newest.ifPresent(file -> put(
                file.path(),
                Stream.concat(files.remove(file).stream(), Stream.of(line)).toList()));
        return newest.isPresent();
    }

    public Backup backUp() {
        return new Backup(Set.copyOf(files.keySet()), List.copyOf(rejected), generation, checkpoint, mark);
    }

    /** Goes back to the backup, and imports again what was imported since. */
    public void restore(Backup backup) {
        files.keySet().removeIf(file -> isStreamed(file) && !backup.files().contains(file));
        rejected.clear();
        rejected.addAll(backup.rejected());
        generation = backup.generation();
        checkpoint = backup.checkpoint();
        mark = backup.mark();
    }

    private static boolean isStreamed(HistoryFile file) {
        return HistoryBatch.isFromStream(file);
    }

    private HistoryFile put(String path, List<byte[]> lines) {
        HistoryFile file = new HistoryFile(
                path, lines.stream().mapToLong(line -> line.length + 1).sum(), 0);
        files.put(file, List.copyOf(lines));
        contents.put(file, List.copyOf(lines));
        return file;
    }

    /** Makes a generation of the files that there are. */
    public void rebuild() {
        generation = List.copyOf(files.keySet());
    }

    public List<String> lines(String type) {
        return files.entrySet().stream()
                .filter(file -> file.getKey().path().startsWith(type))
                .flatMap(file -> file.getValue().stream())
                .map(line -> new String(line, UTF_8))
                .toList();
    }

    @Override
    public void holdLease() {
        faults.at("lease");
    }

    @Override
    public Catalog catalog() {
        return catalog;
    }

    public List<HistoryFile> allFiles() {
        return List.copyOf(files.keySet());
    }

    @Override
    public Listing listHistory(OnLoss onLoss, Predicate<HistoryFile> known) {
        return new Listing(
                allChanges(),
                new KnownFiles.FolderVersion(
                        0, checkpoint().orElse(Checkpoint.NONE).sequence()));
    }

    @Override
    public List<HistoryFile> recentChanges() {
        return allChanges();
    }

    @Override
    public List<HistoryFile> allChanges() {
        faults.at("listing");
        return allFiles();
    }

    @Override
    public List<String> problems() {
        return List.of();
    }

    @Override
    public MessageReader.Opener opener(HistoryFile file) {
        return () -> read(file);
    }

    private MessageReader read(HistoryFile file) {
        Iterator<byte[]> lines = contents.get(file).iterator();
        faults.at("reading");
        return new MessageReader() {
            @Override
            public Stored next() {
                return lines.hasNext() ? new Stored(file.entityType(), lines.next()) : null;
            }

            @Override
            public void close() {}
        };
    }

    @Override
    public Optional<Seed> seedWithin(List<HistoryFile> listed) {
        return Optional.of(new Seed(
                        "1", generation, generation.stream().map(this::opener).toList()))
                .filter(seed -> !generation.isEmpty() && listed.containsAll(generation));
    }

    @Override
    public List<HistoryFile> append(Arrivals arrivals) {
        List<HistoryFile> added = new ArrayList<>();
        arrivals.lines().forEach((day, lines) -> {
            faults.at("within history");
            added.add(put(day.type() + "/dt=" + day.date() + "/part-stream-" + filesMade++, lines));
        });
        faults.at("after history");
        rejected.addAll(arrivals.rejected());
        return added;
    }

    @Override
    public Optional<Checkpoint> checkpoint() {
        return Optional.ofNullable(checkpoint);
    }

    @Override
    public void record(Checkpoint next) {
        faults.at("after rejected");
        checkpoint = next;
    }

    @Override
    public Optional<Instant> mark() {
        return Optional.ofNullable(mark);
    }

    @Override
    public void moveMark(Instant next) {
        faults.at("before mark");
        mark = next;
        faults.at("after mark");
    }

    @Override
    public void report(Pause pause) {}

    @Override
    public Lineage lineageOf(HistoryFile file) {
        return Lineage.plain(file);
    }
}
