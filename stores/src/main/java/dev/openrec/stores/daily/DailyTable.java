package dev.openrec.stores.daily;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.Feature;
import dev.openrec.core.feature.Stamp;
import dev.openrec.core.message.EpochTime;
import dev.openrec.stores.export.Replacement;
import dev.openrec.stores.export.SnapshotColumn;
import dev.openrec.stores.export.TableColumn;
import dev.openrec.stores.files.Location;
import dev.openrec.stores.files.StoredJson;
import dev.openrec.stores.folder.DataFolder;
import dev.openrec.stores.history.HistoryFile;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Serializable;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** The features of one kind of entity, with a partition for each day. A partition appears whole, with its note. */
public record DailyTable(DataFolder data, EntityKind kind) implements Serializable {
    /** Why a partition has to be written. */
    public enum Fault {
        MISSING,
        DAMAGED,
        OTHER_CATALOG,
        OUTDATED
    }

    public Location folder() {
        return data.daily().resolve(kind.toString());
    }

    public List<TableColumn> columns(Catalog catalog) {
        List<TableColumn> columns = new ArrayList<>(List.of(
                SnapshotColumn.ENTITY_ID,
                SnapshotColumn.AS_OF_TIME,
                SnapshotColumn.CATALOG_VERSION,
                SnapshotColumn.CATALOG_SHA256));
        Set<String> taken = new HashSet<>(Set.of("dt"));
        columns.forEach(column -> taken.add(column.name().toLowerCase(Locale.ROOT)));
        for (Feature feature : catalog.featuresOf(kind).all()) {
            if (taken.contains(feature.name())) {
                throw new OpenrecException("The " + kind + " feature " + feature.name()
                        + " has the name of a column that every daily table has. Rename it in the catalog.");
            }
            columns.add(TableColumn.of(feature));
        }
        return columns;
    }

    /** One row of those columns, from an entity's features. */
    public static List<Object> row(String id, LocalDate day, Catalog catalog, List<Object> features) {
        List<Object> row =
                new ArrayList<>(List.of(id, EpochTime.lastSecondOf(day), (long) catalog.version(), catalog.sha256()));
        row.addAll(features);
        return row;
    }

    /** Empty if the day's partition is whole, and was made from these events under this catalog. */
    public Optional<Fault> faultIn(LocalDate day, Catalog catalog, PartitionNote.EventSum events) throws IOException {
        Map<String, Long> files = filesIn(partition(day));
        if (files.isEmpty()) {
            return Optional.of(Fault.MISSING);
        }
        Optional<PartitionNote> note = noteIn(partition(day)).filter(found -> files.equals(found.files()));
        if (note.isEmpty()) {
            return Optional.of(Fault.DAMAGED);
        }
        if (!catalog.stamp()
                .equals(new Stamp(note.get().catalogVersion(), note.get().catalogSha256()))) {
            return Optional.of(Fault.OTHER_CATALOG);
        }
        return events.equals(note.get().events()) ? Optional.empty() : Optional.of(Fault.OUTDATED);
    }

    /** Makes a staged folder of Parquet files the day's partition, in place of any. */
    public void publish(Location staged, LocalDate day, Catalog catalog, PartitionNote.EventSum events, long rows)
            throws IOException {
        PartitionNote note = new PartitionNote(
                PartitionNote.FORMAT, catalog.version(), catalog.sha256(), events, rows, filesIn(staged));
        try (OutputStream out = staged.resolve(PartitionNote.FILE).create()) {
            out.write(StoredJson.write(note));
        }
        Replacement.ofFolder(partition(day), staged);
    }

    private Location partition(LocalDate day) {
        return folder().resolve(HistoryFile.nameOf(day));
    }

    /** Those that readers do not skip. */
    private static Map<String, Long> filesIn(Location partition) throws IOException {
        Map<String, Long> sizes = new TreeMap<>();
        partition.list().forEach(file -> sizes.put(file.getPath().getName(), file.getLen()));
        sizes.keySet().removeIf(Location::isHidden);
        return sizes;
    }

    /** A later openrec's partition is not ours to replace. */
    private static Optional<PartitionNote> noteIn(Location partition) throws IOException {
        Location file = partition.resolve(PartitionNote.FILE);
        if (!file.exists()) {
            return Optional.empty();
        }
        byte[] json = file.readAll();
        try {
            return Optional.of(StoredJson.read(json, PartitionNote.class, PartitionNote.FORMAT));
        } catch (StoredJson.NewerFormat e) {
            throw OpenrecException.because("Cannot read " + file, e);
        } catch (IOException damaged) {
            return Optional.empty();
        }
    }
}
