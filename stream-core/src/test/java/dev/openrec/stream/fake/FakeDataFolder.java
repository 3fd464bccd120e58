package dev.openrec.stream.fake;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.feature.BuiltInFeatures;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.CatalogStamp;
import dev.openrec.core.message.EntityType;
import dev.openrec.history.folder.CatalogActivation;
import dev.openrec.history.folder.RejectedRecord;
import dev.openrec.history.log.CompactionLineage;
import dev.openrec.history.log.HistoryAppender;
import dev.openrec.history.log.HistoryFile;
import dev.openrec.history.log.HistoryLossPolicy;
import dev.openrec.history.log.RawHistoryMessageReader;
import dev.openrec.history.log.RawHistoryMessageReader.RawMessage;
import dev.openrec.stream.folder.HistoryWriteBuffer;
import dev.openrec.stream.folder.KnownHistoryFiles;
import dev.openrec.stream.folder.PendingHistoryFiles;
import dev.openrec.stream.folder.StreamDataFolder;
import dev.openrec.stream.folder.StreamOffsetCheckpoint;
import dev.openrec.stream.metrics.StreamOutageStatus;
import dev.openrec.stream.seed.StateSeed;
import dev.openrec.stream.seed.StateSeedRequest;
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
public final class FakeDataFolder implements StreamDataFolder {
    public final List<RejectedRecord> rejected = new ArrayList<>();
    private final Map<CatalogStamp, Catalog> catalogs =
            new HashMap<>(Map.of(CatalogStamp.BUILT_IN, BuiltInFeatures.CATALOG));
    private CatalogActivation activation = CatalogActivation.INITIAL;
    private CatalogActivation served;

    private final Map<HistoryFile, List<byte[]>> files = new LinkedHashMap<>();

    /** The lines of each version of a file, since a reader stops at the size that was listed. */
    private final Map<HistoryFile, List<byte[]>> contents = new HashMap<>();

    private final FaultInjector faults;
    private int filesMade;
    private HistoryWriteBuffer staged = new HistoryWriteBuffer();
    private List<HistoryFile> generation = List.of();
    private StreamOffsetCheckpoint checkpoint;
    private Instant watermark;

    public FakeDataFolder(FaultInjector faults) {
        this.faults = faults;
    }

    public record Backup(
            Set<HistoryFile> files,
            List<RejectedRecord> rejected,
            List<HistoryFile> generation,
            StreamOffsetCheckpoint checkpoint,
            Instant watermark) {}

    public HistoryFile addFile(EntityType type, String day, List<byte[]> lines) {
        return put(type + "/dt=" + day + "/part-import-" + filesMade++, lines);
    }

    /**
     * Appends a line to the type's newest imported file, as an unfinished copy would. Returns false if there is none.
     */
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
        return new Backup(Set.copyOf(files.keySet()), List.copyOf(rejected), generation, checkpoint, watermark);
    }

    /** Restores the backup. Files imported since stay, as if the user had imported them again. */
    public void restore(Backup backup) {
        files.keySet().removeIf(file -> isStreamed(file) && !backup.files().contains(file));
        rejected.clear();
        rejected.addAll(backup.rejected());
        generation = backup.generation();
        checkpoint = backup.checkpoint();
        watermark = backup.watermark();
    }

    private static boolean isStreamed(HistoryFile file) {
        return HistoryAppender.isFromStream(file);
    }

    private HistoryFile put(String path, List<byte[]> lines) {
        HistoryFile file = new HistoryFile(
                path, lines.stream().mapToLong(line -> line.length + 1).sum(), 0);
        files.put(file, List.copyOf(lines));
        contents.put(file, List.copyOf(lines));
        return file;
    }

    /** Makes a generation from all current files. */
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

    /** Does what {@code catalog --use} does. */
    public void use(Catalog catalog) {
        catalogs.put(catalog.stamp(), catalog);
        if (!catalog.stamp().equals(activation.stamp())) {
            activation = CatalogActivation.of(catalog.stamp(), activation.id() + "+");
        }
    }

    @Override
    public Catalog catalog() {
        return catalogs.get(activation.stamp());
    }

    @Override
    public CatalogActivation catalogActivation() {
        return activation;
    }

    @Override
    public Optional<CatalogActivation> servedActivation() {
        return Optional.ofNullable(served);
    }

    @Override
    public Optional<Catalog> servedCatalog() {
        return servedActivation().map(last -> catalogs.get(last.stamp()));
    }

    @Override
    public void recordServed(CatalogActivation next) {
        served = next;
    }

    public List<HistoryFile> allFiles() {
        return List.copyOf(files.keySet());
    }

    @Override
    public ListedHistory listHistory(HistoryLossPolicy onLoss, Predicate<HistoryFile> known) {
        return new ListedHistory(
                allChanges(),
                new KnownHistoryFiles.FolderVersion(
                        0, checkpoint().orElse(StreamOffsetCheckpoint.NONE).sequence()));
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
    public RawHistoryMessageReader.Opener opener(HistoryFile file) {
        return () -> read(file);
    }

    private RawHistoryMessageReader read(HistoryFile file) {
        Iterator<byte[]> lines = contents.get(file).iterator();
        faults.at("reading");
        return new RawHistoryMessageReader() {
            @Override
            public RawMessage next() {
                return lines.hasNext() ? new RawMessage(file.entityType(), lines.next()) : null;
            }

            @Override
            public void close() {}
        };
    }

    @Override
    public Optional<StateSeed> openSeed(StateSeedRequest request) {
        return Optional.empty();
    }

    @Override
    public PendingHistoryFiles stage(HistoryWriteBuffer buffer) {
        staged = buffer;
        return new PendingHistoryFiles(List.of(), List.of(), buffer.lineCount(), buffer.rejectedByReason());
    }

    /** Commits the buffer that was staged last. */
    @Override
    public List<HistoryFile> commitFiles(PendingHistoryFiles pending) {
        HistoryWriteBuffer buffer = staged;
        staged = new HistoryWriteBuffer();
        List<HistoryFile> added = new ArrayList<>();
        buffer.lines().forEach((day, lines) -> {
            faults.at("within history");
            added.add(put(day.type() + "/dt=" + day.date() + "/part-stream-" + filesMade++, lines));
        });
        faults.at("after history");
        rejected.addAll(buffer.rejected());
        return added;
    }

    @Override
    public Optional<StreamOffsetCheckpoint> checkpoint() {
        return Optional.ofNullable(checkpoint);
    }

    @Override
    public void writeCheckpoint(StreamOffsetCheckpoint next) {
        faults.at("after rejected");
        checkpoint = next;
    }

    @Override
    public Optional<Instant> durableWatermark() {
        return Optional.ofNullable(watermark);
    }

    @Override
    public void advanceWatermark(Instant next) {
        faults.at("before watermark");
        watermark = next;
        faults.at("after watermark");
    }

    @Override
    public void reportPause(StreamOutageStatus pause) {}

    @Override
    public CompactionLineage lineageOf(HistoryFile file) {
        return CompactionLineage.unmerged(file);
    }
}
