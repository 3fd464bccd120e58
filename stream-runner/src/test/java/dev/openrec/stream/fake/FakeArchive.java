package dev.openrec.stream.fake;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.feature.BuiltInFeatures;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.message.EntityType;
import dev.openrec.stores.folder.RejectedRecord;
import dev.openrec.stores.history.HistoryFile;
import dev.openrec.stores.history.Lineage;
import dev.openrec.stores.history.MessageReader;
import dev.openrec.stream.archive.Archive;
import dev.openrec.stream.archive.Arrivals;
import dev.openrec.stream.archive.Checkpoint;
import dev.openrec.stream.archive.Pause;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** The data folder, in memory. */
public final class FakeArchive implements Archive {
    public final List<RejectedRecord> rejected = new ArrayList<>();
    public Catalog catalog = BuiltInFeatures.CATALOG;

    private final Map<HistoryFile, List<byte[]>> files = new LinkedHashMap<>();
    private final Faults faults;
    private List<HistoryFile> generation = List.of();
    private Checkpoint checkpoint;
    private Instant mark;

    public FakeArchive(Faults faults) {
        this.faults = faults;
    }

    public HistoryFile addFile(EntityType type, String day, List<byte[]> lines) {
        long size = lines.stream().mapToLong(line -> line.length + 1).sum();
        HistoryFile file = new HistoryFile(type + "/dt=" + day + "/part-" + files.size(), size, 0);
        files.put(file, List.copyOf(lines));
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
    public Listing listHistory(boolean acceptLoss, Predicate<HistoryFile> known) {
        return new Listing(allChanges(), 0);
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
        Iterator<byte[]> lines = files.get(file).iterator();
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
            added.add(addFile(day.type(), day.date().toString(), lines));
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
