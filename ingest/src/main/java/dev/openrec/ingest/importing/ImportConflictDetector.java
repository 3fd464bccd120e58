package dev.openrec.ingest.importing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.openrec.core.Digests;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.JsonTreeParser;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.message.RejectionException;
import dev.openrec.history.files.ExternalSort;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.TextLine;
import dev.openrec.history.log.CompactionLineage;
import dev.openrec.history.log.HistoryFile;
import dev.openrec.history.log.HistoryFileSlice;
import dev.openrec.history.log.HistoryListing;
import dev.openrec.history.log.HistorySliceReader;
import dev.openrec.history.log.ImportedFile;
import dev.openrec.ingest.importing.ImportConflicts.Conflict;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ObjLongConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Compares an import's rows with what earlier imports wrote, to find rows that would count twice and corrections that would not
 * win. It compares records rather than options, so it also works for a changed file, and for the imports of any release.
 *
 * <p>It reads only the earlier imports of the same files, and other imports' files in the partitions that the rows go to. It
 * sorts on disk, and holds one entry for each earlier import in memory.
 */
final class ImportConflictDetector implements Closeable {
    /** The source of the rows that are being imported. The source of any other record is the index of its import. */
    static final int NEW = -1;

    // A sort entry is a hash of the identity, occurredAt with the latest first, a hash of the content, the source, the
    // index of
    // a new row's file, and an event's fingerprint.
    private static final int OCCURRED_AT = 16;
    private static final int CONTENT_AT = OCCURRED_AT + Long.BYTES;
    private static final int SOURCE_AT = CONTENT_AT + Integer.BYTES;
    private static final int FILE_AT = SOURCE_AT + Integer.BYTES;
    private static final int FINGERPRINT_AT = FILE_AT + Integer.BYTES;

    private final FileLocation history;
    private final List<PreviousImport> imports;
    private final List<InputFileSummary> inputs;
    private final EntityType rowType;
    private final ExternalSort byIdentity;
    private final DuplicateEventDetector lookalikes;
    private final MessageDigest md5 = Digests.md5();

    private final Set<String> earlierFolders = new HashSet<>();
    private final Set<String> newFolders = new HashSet<>();
    private final Map<String, List<CompactionLineage>> filesByFolder = new HashMap<>();
    private final BitSet importsOfSameFiles = new BitSet();
    private final BitSet wholeImports = new BitSet();
    private final BitSet filesWithKnownIds = new BitSet();
    private final long[] rowsByFile;
    private final long[] lostCorrectionsByImport;

    /** For each earlier import, how many of its records the new rows have by id, and how many they lack. */
    private final long[] sharedByImport;

    private final long[] unsharedByImport;

    private long rowsWithNewIds;
    private boolean hasProfileWithoutTime;
    private long knownRows;

    ImportConflictDetector(
            FileLocation history,
            List<PreviousImport> imports,
            List<InputFileSummary> inputs,
            EntityType rowType,
            File scratch)
            throws IOException {
        this.history = history;
        this.imports = imports;
        this.inputs = inputs;
        this.byIdentity = new ExternalSort(scratch);
        this.lookalikes = new DuplicateEventDetector(scratch);
        this.rowsByFile = new long[inputs.size()];
        this.rowType = rowType;
        this.sharedByImport = new long[imports.size()];
        this.unsharedByImport = new long[imports.size()];
        this.lostCorrectionsByImport = new long[imports.size()];
        Set<String> rowFiles = InputFileSummary.sha256sOf(
                inputs.stream().filter(InputFileSummary::hasRows).toList());
        for (int source = 0; source < imports.size(); source++) {
            earlierFolders.addAll(imports.get(source).folders());
            importsOfSameFiles.set(
                    source,
                    imports.get(source).readAnyOf(rowFiles)
                            && imports.get(source).wrote(rowType));
        }
    }

    /** Takes one of the new records. Messages bring their own ids and versions, so only rows are compared. */
    void add(int file, EntityType type, String folder, byte[] message) throws IOException {
        if (inputs.get(file).hasRows()
                && (type != EntityType.EVENT || earlierFolders.contains(folder) || !importsOfSameFiles.isEmpty())) {
            newFolders.add(folder);
            rowsByFile[file]++;
            add(NEW, file, type, message);
        }
    }

    /** Ends the adding. {@code notes} is told of what is no conflict, but may surprise a user. */
    List<Conflict> finish(ProgressListener progress, ObjLongConsumer<String> notes) throws IOException {
        if (newFolders.isEmpty()) {
            return List.of();
        }
        if (hasProfileWithoutTime) {
            // Such a row goes to the partition of the day of its import, so its earlier versions may be in any.
            earlierFolders.stream()
                    .filter(folder -> folder.startsWith(rowType + "/"))
                    .forEach(newFolders::add);
        }
        readEarlierImports(progress);
        matchByIdentity();
        lookalikes.compare();
        if (knownRows > 0 && importsOfSameFiles.isEmpty()) {
            notes.accept(
                    "an earlier import has the row, so it counts once; import the parts of one table together, with --parts",
                    knownRows);
        }
        List<Conflict> conflicts = new ArrayList<>();
        for (int source = 0; source < imports.size(); source++) {
            PreviousImport earlier = imports.get(source);
            DuplicateEventDetector.Result alike = lookalikes.resultFor(source);
            long doubled = Math.max(alike.same() ? alike.rows() : 0, rowsOfSameFilesWithNewIds(source));
            // The new rows supersede an import if they have a new record for each one that they drop,
            // and keep at least as many of its records as they drop.
            long dropped = unsharedByImport[source] - alike.rows();
            boolean superseded =
                    dropped <= Math.min(rowsWithNewIds - alike.rows(), sharedByImport[source] + alike.rows());
            long lostByReplacing = superseded || importsOfSameFiles.get(source) ? 0 : dropped;
            if (doubled > 0) {
                conflicts.add(new Conflict(
                        earlier,
                        "has " + doubled + " of them under other ids, so they would count twice.",
                        lostByReplacing));
            } else if (lostCorrectionsByImport[source] > 0) {
                conflicts.add(new Conflict(
                        earlier,
                        "has " + lostCorrectionsByImport[source]
                                + " of them with other values. A correction wins only with a higher --revision.",
                        lostByReplacing));
            } else if (alike.rows() > 0) {
                notes.accept(
                        "import " + earlier.id()
                                + " has an event with the same user, item, action and time but another id, and both count",
                        alike.rows());
            }
        }
        return conflicts;
    }

    /** Returns the partitions whose records the rows were compared with. */
    Set<String> comparedFolders() {
        return newFolders;
    }

    @Override
    public void close() throws IOException {
        try (lookalikes) {
            byIdentity.close();
        }
    }

    private void add(int source, int file, EntityType type, byte[] line) throws IOException {
        Mutation mutation;
        int content;
        try {
            mutation = Message.parse(line, type).mutation();
            // The order of --columns decides the order of a message's fields, which a hash of the tree ignores.
            content = JsonTreeParser.parse(new String(line, UTF_8)).hashCode();
        } catch (RejectionException noLongerValid) {
            // An earlier release accepted the record. No job counts it now, so it conflicts with nothing.
            return;
        }
        hasProfileWithoutTime |=
                source == NEW && type != EntityType.EVENT && mutation.version().businessTime() == 0;
        byte[] fingerprint =
                mutation instanceof Mutation.OfEvent event && !event.version().deleted()
                        ? lookalikes.fingerprintOf(event)
                        : new byte[0];
        byIdentity.add(ByteBuffer.allocate(FINGERPRINT_AT + fingerprint.length)
                .put(md5.digest((type + ":" + mutation.identity()).getBytes(UTF_8)))
                .putLong(Long.MAX_VALUE - mutation.version().occurredAt())
                .putInt(content)
                .putInt(source)
                .putInt(file)
                .put(fingerprint)
                .array());
    }

    private void readEarlierImports(ProgressListener progress) throws IOException {
        for (int source = 0; source < imports.size(); source++) {
            progress.advance("Comparing with earlier imports", source, imports.size());
            Set<String> paths = Set.copyOf(imports.get(source).history());
            Set<String> unread = new HashSet<>(paths);
            Set<String> folders = new HashSet<>(imports.get(source).folders());
            if (!importsOfSameFiles.get(source)) {
                folders.retainAll(newFolders);
            }
            for (CompactionLineage file : filesIn(folders)) {
                file.originals().forEach(original -> unread.remove(original.path()));
                Set<HistoryFile> ofOthers = file.originals()
                        .filter(original -> !paths.contains(original.path()))
                        .collect(Collectors.toSet());
                for (HistoryFileSlice slice : file.slicesNotIn(ofOthers::contains, history)) {
                    read(source, slice);
                }
            }
            wholeImports.set(source, unread.isEmpty());
        }
    }

    /** Lists each folder only once, however many imports have written to it. */
    private List<CompactionLineage> filesIn(Set<String> folders) throws IOException {
        List<CompactionLineage> files = new ArrayList<>();
        for (String folder : folders) {
            if (!filesByFolder.containsKey(folder)) {
                filesByFolder.put(folder, list(folder));
            }
            files.addAll(requireNonNull(filesByFolder.get(folder)));
        }
        return files;
    }

    private List<CompactionLineage> list(String folder) throws IOException {
        List<HistoryFile> files = new ArrayList<>();
        if (history.resolve(folder).exists()) {
            HistoryListing.collect(history, folder, files);
        }
        List<CompactionLineage> lineages = new ArrayList<>();
        for (HistoryFile file : files) {
            lineages.add(CompactionLineage.of(history, file));
        }
        return lineages;
    }

    private void read(int source, HistoryFileSlice slice) throws IOException {

        try (HistorySliceReader lines = new HistorySliceReader(slice)) {
            for (TextLine line = lines.nextLine(); line != null; line = lines.nextLine()) {
                add(source, 0, slice.entityType(), line.bytes());
            }
        }
    }

    private void matchByIdentity() throws IOException {
        Map<Integer, ByteBuffer> latestBySource = new HashMap<>();
        byte[] previous = new byte[OCCURRED_AT];
        BitSet files = new BitSet();
        for (Iterator<byte[]> entries = byIdentity.sorted(); entries.hasNext(); ) {
            byte[] entry = entries.next();
            if (!Arrays.equals(entry, 0, OCCURRED_AT, previous, 0, OCCURRED_AT)) {
                match(latestBySource, files);
                latestBySource.clear();
                files.clear();
            }
            ByteBuffer fields = ByteBuffer.wrap(entry);
            latestBySource.putIfAbsent(fields.getInt(SOURCE_AT), fields);
            if (fields.getInt(SOURCE_AT) == NEW) {
                files.set(fields.getInt(FILE_AT));
            }
            previous = entry;
        }
        match(latestBySource, files);
    }

    /** Judges one identity by its latest version in each source. {@code files} are the new files that have it. */
    private void match(Map<Integer, ByteBuffer> latestBySource, BitSet files) throws IOException {
        ByteBuffer row = latestBySource.get(NEW);
        rowsWithNewIds += row != null && latestBySource.size() == 1 ? 1 : 0;
        latestBySource.keySet().stream()
                .filter(source -> source != NEW)
                .forEach(source -> (row == null ? unsharedByImport : sharedByImport)[source]++);
        if (row == null || latestBySource.size() == 1) {
            for (Map.Entry<Integer, ByteBuffer> version : latestBySource.entrySet()) {
                if (version.getValue().capacity() > FINGERPRINT_AT) {
                    lookalikes.add(version.getKey(), version.getValue().position(FINGERPRINT_AT));
                }
            }
            return;
        }
        latestBySource.remove(NEW);
        filesWithKnownIds.or(files);
        if (latestBySource.values().stream()
                .anyMatch(earlier -> earlier.slice(0, SOURCE_AT).equals(row.slice(0, SOURCE_AT)))) {
            knownRows++;
            return;
        }
        latestBySource.forEach((source, earlier) -> {
            int rowIsOlder = Long.compareUnsigned(row.getLong(OCCURRED_AT), earlier.getLong(OCCURRED_AT));
            // An older version from another file is just that. From the same file, it was meant as a correction.
            if (rowIsOlder == 0 || (rowIsOlder > 0 && importsOfSameFiles.get(source))) {
                lostCorrectionsByImport[source]++;
            }
        });
    }

    /**
     * Counts the rows of the files that this import has read too, and of which history has no id at all. After a killed import,
     * that says nothing about the ids.
     */
    private long rowsOfSameFilesWithNewIds(int source) {
        if (!importsOfSameFiles.get(source) || !wholeImports.get(source)) {
            return 0;
        }
        Set<String> read =
                imports.get(source).files().stream().map(ImportedFile::sha256).collect(Collectors.toSet());
        return IntStream.range(0, inputs.size())
                .filter(file -> !filesWithKnownIds.get(file)
                        && read.contains(inputs.get(file).file().sha256()))
                .mapToLong(file -> rowsByFile[file])
                .sum();
    }
}
