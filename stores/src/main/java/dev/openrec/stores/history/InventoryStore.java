package dev.openrec.stores.history;

import dev.openrec.core.OpenrecException;
import dev.openrec.stores.files.Location;
import dev.openrec.stores.files.StoredJson;
import dev.openrec.stores.folder.DataFolder;
import dev.openrec.stores.folder.Workspace;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;

/**
 * The files of one inventory: a head, and segments of entries. Jobs add segments side by side without a lock, since the inventory
 * is the union of the segments of the head's epoch. Only a new epoch can take an entry back.
 */
record InventoryStore(Location folder) {
    static final int FORMAT = 1;

    private static final int MOST_SEGMENTS = 100;
    private static final long SMALL_SEGMENT_BYTES = 1 << 20;

    /**
     * @param epoch rises each time that records leave history
     * @param removing the paths that an unfinished {@link ImportUndo} is removing
     */
    record Head(int format, long epoch, List<String> removing) {
        static final Head FIRST = new Head(FORMAT, 0, List.of());
    }

    record Segment(int format, List<InventoryEntry> entries) {}

    /** {@code unreadable} are the segments that are damaged. */
    record Contents(Map<String, InventoryEntry> entries, List<Location> segments, List<Location> unreadable) {}

    /** Empty until a job has recorded its first check. */
    Optional<Head> head() {
        return DataFolder.readDocument(
                headFile(),
                Head.class,
                FORMAT,
                "Check that history is whole, and delete " + folder + ": the next job records history anew.");
    }

    Contents read(long epoch) throws IOException {
        while (true) {
            try {
                return read(segmentsOf(epoch).map(this::locationOf).toList());
            } catch (FileNotFoundException merged) {
                // Another job has merged the segments since they were listed.
            }
        }
    }

    void append(Workspace workspace, long epoch, Collection<InventoryEntry> entries) throws IOException {
        if (entries.isEmpty()) {
            return;
        }
        writeSegment(workspace, epoch, entries);
        List<Location> small = segmentsOf(epoch)
                .filter(segment -> segment.getLen() < SMALL_SEGMENT_BYTES)
                .map(this::locationOf)
                .toList();
        if (small.size() > MOST_SEGMENTS) {
            try {
                Contents merged = read(small);
                replace(workspace, epoch, merged.entries().values(), merged.segments());
            } catch (FileNotFoundException merged) {
                // Another job is merging them.
            }
        }
    }

    void replace(Workspace workspace, long epoch, Collection<InventoryEntry> entries, List<Location> segments)
            throws IOException {
        writeSegment(workspace, epoch, entries);
        for (Location segment : segments) {
            segment.deleteAll();
        }
    }

    /** Begins the epoch after {@code epoch}, with only these entries. */
    void beginNextEpoch(Workspace workspace, long epoch, Collection<InventoryEntry> entries) throws IOException {
        replace(
                workspace,
                epoch + 1,
                entries,
                segmentsOf(epoch + 1).map(this::locationOf).toList());
        writeHead(workspace, new Head(FORMAT, epoch + 1, List.of()));
        for (FileStatus segment : segmentsOf(epoch).toList()) {
            locationOf(segment).deleteAll();
        }
    }

    void writeHead(Workspace workspace, Head head) throws IOException {
        workspace.replace(headFile(), head);
    }

    private void writeSegment(Workspace workspace, long epoch, Collection<InventoryEntry> entries) throws IOException {
        workspace.replace(
                folder.resolve(epoch + "-" + UUID.randomUUID() + ".json"), new Segment(FORMAT, List.copyOf(entries)));
    }

    private static Contents read(List<Location> segments) throws IOException {
        Contents contents = new Contents(new HashMap<>(), new ArrayList<>(), new ArrayList<>());
        for (Location segment : segments) {
            byte[] json = segment.readAll();
            try {
                StoredJson.read(json, Segment.class, FORMAT)
                        .entries()
                        .forEach(entry -> contents.entries()
                                .merge(entry.file().path(), entry, BinaryOperator.maxBy(InventoryEntry.PRECEDENCE)));
                contents.segments().add(segment);
            } catch (StoredJson.NewerFormat e) {
                throw OpenrecException.because("Cannot read " + segment, e);
            } catch (IOException | RuntimeException damaged) {
                contents.unreadable().add(segment);
            }
        }
        return contents;
    }

    private Stream<FileStatus> segmentsOf(long epoch) throws IOException {
        return folder.list().stream().filter(file -> file.getPath().getName().startsWith(epoch + "-"));
    }

    private Location locationOf(FileStatus segment) {
        return folder.resolve(segment.getPath().getName());
    }

    private Location headFile() {
        return folder.resolve("head.json");
    }
}
