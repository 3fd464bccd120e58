package dev.openrec.ingest.importing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.Digests;
import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.JsonTreeParser;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.MessageEnvelope;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.message.RejectionException;
import dev.openrec.history.files.ExternalSort;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.TextLine;
import dev.openrec.history.log.CompactionLineage;
import dev.openrec.history.log.HistoryFileSlice;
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
 * Compares an import's rows with the records of earlier imports, to find rows that would count twice and corrections
 * that would lose to the original. It compares records rather than options, so it also works for an edited file and for
 * imports by any release.
 *
 * <p>It reads earlier imports of the same files in full, and other imports only in the partitions that the new rows go
 * to. It sorts on disk, and keeps only one entry per earlier import in memory.
 */
final class ImportConflictDetector implements Closeable {
    /** The import index that stands for the running import. Any other index refers to the list of earlier imports. */
    static final int NEW = -1;

    // Layout of a sort entry: identity hash, occurredAt (latest first), content hash, import index,
    // input file index (new rows only), event fingerprint (events only).
    private static final int OCCURRED_AT = 16;
    private static final int CONTENT_AT = OCCURRED_AT + Long.BYTES;
    private static final int IMPORT_AT = CONTENT_AT + Integer.BYTES;
    private static final int FILE_AT = IMPORT_AT + Integer.BYTES;
    private static final int FINGERPRINT_AT = FILE_AT + Integer.BYTES;

    private final FileLocation history;
    private final List<Comparison> imports;
    private final List<InputFileSummary> inputs;
    private final EntityType rowType;
    private final ExternalSort byIdentity;
    private final ReimportedEventDetector duplicates;
    private final MessageDigest md5 = Digests.md5();

    private final Set<String> earlierFolders = new HashSet<>();
    private final Set<String> newFolders = new HashSet<>();
    private final Map<String, List<CompactionLineage>> filesByFolder = new HashMap<>();
    private final boolean anyReadSameFiles;
    private final BitSet filesWithKnownIds = new BitSet();
    private final long[] rowsByFile;

    private long rowsWithNewIds;
    private boolean hasProfileWithoutTime;
    private long unchangedRows;

    /** What is known about one earlier import. The counts are of identities. */
    private static final class Comparison {
        final PreviousImport earlier;
        final boolean readSameFiles;
        boolean isComplete;
        long alsoInNewRows;
        long notInNewRows;
        long lostCorrections;

        Comparison(PreviousImport earlier, boolean readSameFiles) {
            this.earlier = earlier;
            this.readSameFiles = readSameFiles;
        }
    }

    ImportConflictDetector(
            FileLocation history,
            List<PreviousImport> imports,
            List<InputFileSummary> inputs,
            EntityType rowType,
            File scratch)
            throws IOException {
        this.history = history;

        this.inputs = inputs;
        this.byIdentity = new ExternalSort(scratch);
        this.duplicates = new ReimportedEventDetector(scratch);
        this.rowsByFile = new long[inputs.size()];
        this.rowType = rowType;

        Set<String> rowFiles = InputFileSummary.sha256sOf(
                inputs.stream().filter(InputFileSummary::hasRows).toList());
        this.imports = imports.stream()
                .map(earlier -> new Comparison(earlier, earlier.readAnyOf(rowFiles) && earlier.wrote(rowType)))
                .toList();
        this.anyReadSameFiles = this.imports.stream().anyMatch(comparison -> comparison.readSameFiles);
        imports.forEach(earlier -> earlierFolders.addAll(earlier.folders()));
    }

    /** Adds one new record. Only rows are compared, because JSON messages carry their own ids and versions. */
    void add(int file, EntityType type, String folder, byte[] message) throws IOException {
        if (inputs.get(file).hasRows()
                && (type != EntityType.EVENT || earlierFolders.contains(folder) || anyReadSameFiles)) {
            newFolders.add(folder);
            rowsByFile[file]++;
            addSortEntry(NEW, file, type, message);
        }
    }

    /** Returns the conflicts. {@code notes} receives findings that are not conflicts but may surprise the user. */
    List<Conflict> finish(ProgressListener progress, ObjLongConsumer<String> notes) throws IOException {
        if (newFolders.isEmpty()) {
            return List.of();
        }
        if (hasProfileWithoutTime) {
            // A profile without a time is filed under the day of its import, so earlier versions may be in any
            // partition.
            earlierFolders.stream()
                    .filter(folder -> folder.startsWith(rowType + "/"))
                    .forEach(newFolders::add);
        }
        readEarlierImports(progress);
        matchByIdentity();
        duplicates.compare();
        if (unchangedRows > 0 && !anyReadSameFiles) {
            notes.accept(
                    "an earlier import has the row, so it counts once; import the parts of one table together, with "
                            + OptionNameInMessage.PARTS,
                    unchangedRows);
        }
        List<Conflict> conflicts = new ArrayList<>();
        for (int importIndex = 0; importIndex < imports.size(); importIndex++) {
            Comparison comparison = imports.get(importIndex);
            PreviousImport earlier = comparison.earlier;
            ReimportedEventDetector.Result alike = duplicates.resultFor(importIndex);
            long doubled = Math.max(alike.areDuplicates() ? alike.rows() : 0, rowsOfSameFilesWithNewIds(comparison));
            // The new rows supersede an earlier import if they add a new record for each record that they drop, and
            // keep at least as many of that import's records as they drop.
            long dropped = comparison.notInNewRows - alike.rows();
            boolean superseded =
                    dropped <= Math.min(rowsWithNewIds - alike.rows(), comparison.alsoInNewRows + alike.rows());
            long lostByReplacing = superseded || comparison.readSameFiles ? 0 : dropped;
            if (doubled > 0) {
                conflicts.add(new Conflict(
                        earlier,
                        "has " + doubled + " of them under other ids, so they would count twice.",
                        lostByReplacing));
            } else if (comparison.lostCorrections > 0) {
                conflicts.add(new Conflict(
                        earlier,
                        "has " + comparison.lostCorrections
                                + " of them with other values. A correction wins only with a higher "
                                + OptionNameInMessage.REVISION + ".",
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
        try (duplicates) {
            byIdentity.close();
        }
    }

    private void addSortEntry(int importIndex, int file, EntityType type, byte[] line) throws IOException {
        Mutation mutation;
        int content;
        try {
            mutation = Message.parse(line, type).mutation();
            // The column mapping decides the order of a message's fields. A hash of the JSON tree ignores that order.
            content = MessageEnvelope.withoutPosition(JsonTreeParser.parse(new String(line, UTF_8)))
                    .hashCode();
        } catch (RejectionException invalidToday) {
            // Only an earlier release accepted this record. No job counts it, so it cannot conflict.
            return;
        }
        hasProfileWithoutTime |= importIndex == NEW
                && type != EntityType.EVENT
                && mutation.version().businessTime() == 0;
        byte[] fingerprint =
                mutation instanceof Mutation.OfEvent event && !event.version().deleted()
                        ? duplicates.fingerprintOf(event)
                        : new byte[0];
        byIdentity.add(ByteBuffer.allocate(FINGERPRINT_AT + fingerprint.length)
                .put(md5.digest((type + ":" + mutation.identity()).getBytes(UTF_8)))
                .putLong(Long.MAX_VALUE - mutation.version().occurredAt())
                .putInt(content)
                .putInt(importIndex)
                .putInt(file)
                .put(fingerprint)
                .array());
    }

    private void readEarlierImports(ProgressListener progress) throws IOException {
        for (int importIndex = 0; importIndex < imports.size(); importIndex++) {
            progress.advance("Comparing with earlier imports", importIndex, imports.size());
            Comparison comparison = imports.get(importIndex);
            Set<String> paths = Set.copyOf(comparison.earlier.history());
            Set<String> unread = new HashSet<>(paths);
            for (String folder : comparison.earlier.folders()) {
                if (comparison.readSameFiles || newFolders.contains(folder)) {
                    for (CompactionLineage file : filesIn(folder)) {
                        file.originals().forEach(original -> unread.remove(original.path()));
                        read(importIndex, file.slicesFrom(paths, history));
                    }
                }
            }
            comparison.isComplete = unread.isEmpty();
        }
    }

    /** Lists each folder only once, however many imports have written to it. */
    private List<CompactionLineage> filesIn(String folder) throws IOException {
        List<CompactionLineage> files = filesByFolder.get(folder);
        if (files == null) {
            files = CompactionLineage.allIn(history, folder);
            filesByFolder.put(folder, files);
        }
        return files;
    }

    private void read(int importIndex, List<HistoryFileSlice> slices) throws IOException {
        for (HistoryFileSlice slice : slices) {
            try (HistorySliceReader lines = new HistorySliceReader(slice)) {
                for (TextLine line = lines.nextLine(); line != null; line = lines.nextLine()) {
                    addSortEntry(importIndex, 0, slice.entityType(), line.bytes());
                }
            }
        }
    }

    private void matchByIdentity() throws IOException {
        Map<Integer, ByteBuffer> latestByImport = new HashMap<>();
        byte[] previous = new byte[OCCURRED_AT];
        BitSet files = new BitSet();
        for (Iterator<byte[]> entries = byIdentity.sorted(); entries.hasNext(); ) {
            byte[] entry = entries.next();
            if (!Arrays.equals(entry, 0, OCCURRED_AT, previous, 0, OCCURRED_AT)) {
                match(latestByImport, files);
                latestByImport.clear();
                files.clear();
            }
            ByteBuffer fields = ByteBuffer.wrap(entry);
            latestByImport.putIfAbsent(fields.getInt(IMPORT_AT), fields);
            if (fields.getInt(IMPORT_AT) == NEW) {
                files.set(fields.getInt(FILE_AT));
            }
            previous = entry;
        }
        match(latestByImport, files);
    }

    /**
     * Compares one identity's new row with its latest version in each earlier import.
     *
     * @param files the running import's input files that contain the identity
     */
    private void match(Map<Integer, ByteBuffer> latestByImport, BitSet files) throws IOException {
        ByteBuffer row = latestByImport.remove(NEW);
        if (row == null) {
            for (Map.Entry<Integer, ByteBuffer> earlier : latestByImport.entrySet()) {
                imports.get(earlier.getKey()).notInNewRows++;
                addUnmatched(earlier.getKey(), earlier.getValue());
            }
            return;
        }
        if (latestByImport.isEmpty()) {
            rowsWithNewIds++;
            addUnmatched(NEW, row);
            return;
        }
        latestByImport.keySet().forEach(importIndex -> imports.get(importIndex).alsoInNewRows++);
        filesWithKnownIds.or(files);
        if (latestByImport.values().stream()
                .anyMatch(earlier -> earlier.slice(0, IMPORT_AT).equals(row.slice(0, IMPORT_AT)))) {
            unchangedRows++;
            return;
        }
        latestByImport.forEach((importIndex, earlier) -> {
            int order = Long.compareUnsigned(row.getLong(OCCURRED_AT), earlier.getLong(OCCURRED_AT));
            boolean rowIsOlder = order > 0;
            // An older version from another file is harmless. From the same file, it was meant as a correction.
            if (order == 0 || (rowIsOlder && imports.get(importIndex).readSameFiles)) {
                imports.get(importIndex).lostCorrections++;
            }
        });
    }

    /** An event whose id only one side has may still be a duplicate under another id. */
    private void addUnmatched(int importIndex, ByteBuffer entry) throws IOException {
        if (entry.capacity() > FINGERPRINT_AT) {
            duplicates.add(importIndex, entry.position(FINGERPRINT_AT));
        }
    }

    /**
     * Counts the rows of input files that the earlier import also read, if history has none of those rows' ids. Returns
     * 0 for a killed import, whose missing ids prove nothing.
     */
    private long rowsOfSameFilesWithNewIds(Comparison comparison) {
        if (!comparison.readSameFiles || !comparison.isComplete) {
            return 0;
        }
        Set<String> read =
                comparison.earlier.files().stream().map(ImportedFile::sha256).collect(Collectors.toSet());
        return IntStream.range(0, inputs.size())
                .filter(file -> !filesWithKnownIds.get(file)
                        && read.contains(inputs.get(file).file().sha256()))
                .mapToLong(file -> rowsByFile[file])
                .sum();
    }
}
