package dev.openrec.ingest.importing;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.message.RejectionException;
import dev.openrec.core.retention.ErasedIdSearch;
import dev.openrec.core.retention.ErasedUsers;
import dev.openrec.core.retention.Exclusions;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.TempFolder;
import dev.openrec.history.files.TextLine;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.folder.JobWorkspace;
import dev.openrec.history.folder.RejectedRecord;
import dev.openrec.history.folder.RemovalStore;
import dev.openrec.history.log.HistoryAppender;
import dev.openrec.history.log.HistoryFile;
import dev.openrec.history.log.ImportRecord;
import dev.openrec.ingest.delimited.RowConversion;
import dev.openrec.ingest.importing.ImportRequest.OnConflict;
import dev.openrec.ingest.input.ImportFileReader;
import dev.openrec.ingest.input.ImportFileReader.ValidRecord;
import dev.openrec.ingest.input.InputFormat;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Imports files into history. All records are validated and staged before the first file is committed. History files
 * are named by their content, so running a killed import again adds exactly what is missing.
 */
public record ImportJob(ImportRequest request, InputStream standardInput, Instant now, ProgressListener progress) {
    static final String NOTHING_IMPORTED = "Nothing was imported";

    private static final int RECORDS_PER_PROGRESS = 10_000;

    /** Receives each valid record, with the index of its input file and its line number. */
    private interface AcceptedSink {
        void accept(int file, long line, ValidRecord record) throws IOException;
    }

    /** Reads and validates all the input without writing to the data folder. */
    public ImportReport dryRun() throws IOException {
        ImportInputs sources = new ImportInputs(request, standardInput, progress);
        List<PreviousImport> earlier = PreviousImport.allIn(request.data(), progress);
        try (TempFolder scratch = TempFolder.create();
                ImportMessageSorter records = new ImportMessageSorter(scratch.folder(), now)) {
            ImportStatistics statistics = new ImportStatistics(new File(scratch.folder(), "ids"));
            // The first import of a single file has nothing to be compared with, so skip the sort and its disk space.
            AcceptedSink accepted = (file, line, record) -> {
                if (!earlier.isEmpty() || sources.mayHoldSeveralFiles()) {
                    records.add(file, line, record);
                }
            };
            List<InputFileSummary> inputs = readFiles(sources, statistics, accepted, record -> {});
            List<PreviousImport> replaced =
                    compare(records, inputs, earlier, statistics, scratch.folder(), (file, type, day, message) -> {});
            return statistics.report(request.catalog(), null, replaced, 0, 0, null);
        }
    }

    /** {@code onWritten} receives every history file that holds the imported records, even if it existed before. */
    public ImportReport run(Consumer<List<HistoryFile>> onWritten) {
        ImportInputs sources = new ImportInputs(request, standardInput, progress);
        DataFolder data = request.data();
        try (JobWorkspace workspace = JobWorkspace.openWhenFree(data, JobWorkspace.JobKind.IMPORT, progress);
                StagedImportFiles staging = new StagedImportFiles(workspace);
                ImportMessageSorter records = new ImportMessageSorter(
                        workspace.scratch().resolve("sort").file(), now)) {
            ImportStatistics statistics =
                    new ImportStatistics(workspace.scratch().resolve("ids").file());
            List<InputFileSummary> inputs = readFiles(sources, statistics, records::add, staging::reject);
            HistoryAppender appender = staging.history();
            List<PreviousImport> replaced = new ArrayList<>(compare(
                    records,
                    inputs,
                    PreviousImport.allIn(data, progress),
                    statistics,
                    workspace.scratch().resolve("compare").file(),
                    (file, type, day, message) -> appender.add(type, day, message)));

            FileLocation rejected = staging.commitRejected();
            String id = ImportRecord.store(workspace, sources.filesRead(), appender, rejected)
                    .id();
            int newFiles = appender.commit();
            // Remove the replaced imports last, so that a run that is killed here has lost nothing.
            replaced.removeIf(earlier -> earlier.id().equals(id));
            if (!replaced.isEmpty()) {
                ImportUndoPlan.of(replaced, PreviousImport.allIn(data, ProgressListener.SILENT))
                        .apply(workspace, progress);
            }
            List<HistoryFile> written = appender.committedFiles();
            onWritten.accept(written);
            return statistics.report(request.catalog(), id, replaced, written.size(), newFiles, rejected);
        } catch (IOException | UncheckedIOException e) {
            throw OpenrecException.because("Cannot write to " + data.root(), e);
        }
    }

    /** Sends the sorted records to {@code next} and compares them with earlier imports. Returns those to replace. */
    private List<PreviousImport> compare(
            ImportMessageSorter records,
            List<InputFileSummary> inputs,
            List<PreviousImport> earlier,
            ImportStatistics statistics,
            File scratch,
            ImportMessageSorter.Visitor next)
            throws IOException {
        List<PreviousImport> compared = request.onConflict() == OnConflict.ADD ? List.of() : earlier;
        Set<String> folders = new HashSet<>();
        try (ImportConflictDetector detector =
                new ImportConflictDetector(request.data().history(), compared, inputs, request.entity(), scratch)) {
            long repeated = records.forEach(inputs, request.equalRows(), progress, (file, type, day, message) -> {
                next.visit(file, type, day, message);
                if (!compared.isEmpty()) {
                    String folder = type + "/" + HistoryFile.partitionName(day);
                    folders.add(folder);
                    detector.add(file, type, folder, message);
                }
            });
            if (repeated > 0) {
                statistics.warn("another input file has the same row, so it counts once", repeated);
            }
            ImportConflicts conflicts = new ImportConflicts(detector.finish(progress, statistics::warn));
            if (request.onConflict() == OnConflict.REPLACE) {
                folders.addAll(detector.comparedFolders());
                return conflicts.toReplace(earlier, inputs, folders);
            }
            conflicts.refuseAny();
            return List.of();
        }
    }

    private List<InputFileSummary> readFiles(
            ImportInputs sources,
            ImportStatistics statistics,
            AcceptedSink accepted,
            IOConsumer<RejectedRecord> rejected)
            throws IOException {
        ImportReaderFactory readers = new ImportReaderFactory(
                new RowConversion(request.entity(), request.rows(), now, statistics::warn), request.mapper(), progress);
        Exclusions exclusions = new RemovalStore(request.data()).exclusions();
        ErasedIdSearch erasedIds = new ErasedIdSearch(exclusions.erased());
        List<InputFileSummary> read = sources.readAll((file, index, onProgress) -> {
            if (file.format() == InputFormat.EMPTY) {
                progress.note(file + " is empty.");
                return false;
            }
            ImportFileReader reader = readers.readerFor(file);
            progress.note(file + ": " + reader.describe());
            for (TextLine raw = reader.next(); raw != null; raw = reader.next()) {
                try {
                    for (ValidRecord valid : validate(reader, exclusions, statistics)) {
                        accepted.accept(index, raw.number(), valid);
                    }
                } catch (RejectionException why) {
                    RejectedRecord record = RejectedRecord.of(
                            file.toString(), raw, why, request.entity(), reader.header(), userOf(reader));
                    statistics.rejected(record, file.format().unit());
                    if (record.erasedAtMillis(erasedIds) == ErasedUsers.NOT_ERASED) {
                        rejected.accept(record);
                    } else {
                        statistics.warn("the bad record names an erased user, so it is not kept");
                    }
                }
                if (statistics.records() % RECORDS_PER_PROGRESS == 0) {
                    onProgress.run();
                }
            }
            return reader.readsRows();
        });
        readers.checkColumnsWereFound();
        statistics.finish(request.limit());
        return read;
    }

    /** Returns null if the current record is too broken to tell whose it is. */
    private static @Nullable String userOf(ImportFileReader reader) {
        try {
            return reader.userId();
        } catch (RejectionException unreadable) {
            return null;
        }
    }

    /**
     * Counts the current record's messages, and returns those that are not excluded. If one of them is invalid, the whole record is rejected. */
    private List<ValidRecord> validate(ImportFileReader reader, Exclusions exclusions, ImportStatistics statistics)
            throws RejectionException {
        List<ValidRecord> all = reader.validate();
        for (ValidRecord valid : all) {
            checkNotAhead(valid.message());
        }
        List<ValidRecord> messages = statistics.accept(all, exclusions);
        for (ValidRecord valid : messages) {
            if (reader.expectsDistinctIds() && request.entity() == EntityType.EVENT && valid.rowHash() == null) {
                statistics.rowWithId(valid.message().mutation().identity());
            }
        }
        return messages;
    }

    /**
     * Rejects future events: one wrong date would otherwise become the latest time in history. A delete is exempt, so
     * that such an event can be retracted.
     */
    private void checkNotAhead(Message message) throws RejectionException {
        if (message.mutation() instanceof Mutation.OfEvent of && !of.version().deleted()) {
            Instant time = Instant.ofEpochSecond(of.event().time());
            if (time.isAfter(now.plus(Message.MAX_AHEAD))) {
                throw new RejectionException(
                        RejectionException.Reason.BAD_TIME, "time " + time + " is over a day ahead of the clock");
            }
        }
        message.checkNotAheadOf(now);
    }
}
