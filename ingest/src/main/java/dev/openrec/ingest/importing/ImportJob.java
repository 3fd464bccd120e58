package dev.openrec.ingest.importing;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.UsageException;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.message.RejectionException;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.TempFolder;
import dev.openrec.history.files.TextLine;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.folder.JobWorkspace;
import dev.openrec.history.folder.RejectedRecord;
import dev.openrec.history.log.HistoryAppender;
import dev.openrec.history.log.HistoryFile;
import dev.openrec.history.log.ImportRecord;
import dev.openrec.history.log.ImportedFile;
import dev.openrec.ingest.delimited.DelimitedMessageReader;
import dev.openrec.ingest.importing.ImportRequest.EqualRows;
import dev.openrec.ingest.importing.ImportRequest.OnConflict;
import dev.openrec.ingest.input.ImportFileReader;
import dev.openrec.ingest.input.ImportFileReader.ValidRecord;
import dev.openrec.ingest.input.JsonLinesReader;
import dev.openrec.ingest.input.TextInputFile;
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
        ChecksumVerifiedInputs verified = verifyInputs();
        List<PreviousImport> earlier = PreviousImport.allIn(request.data(), progress);
        try (TempFolder scratch = TempFolder.create();
                ImportMessageSorter records = new ImportMessageSorter(scratch.folder(), now)) {
            ImportStatistics statistics = new ImportStatistics(new File(scratch.folder(), "ids"));
            // The first import of a single file has nothing to be compared with, so skip the sort and its disk space.
            boolean compares = !earlier.isEmpty() || namesToRead(verified).size() > 1;
            List<InputFileSummary> inputs =
                    readFiles(verified, statistics, compares ? records::add : (file, line, record) -> {}, record -> {});
            List<PreviousImport> replaced =
                    compare(records, inputs, earlier, statistics, scratch.folder(), (file, type, day, message) -> {});
            return statistics.report(request.catalog(), null, replaced, 0, 0, null);
        }
    }

    /** {@code onWritten} receives every history file that holds the imported records, even if it existed before. */
    public ImportReport run(Consumer<List<HistoryFile>> onWritten) {
        ChecksumVerifiedInputs verified = verifyInputs();
        DataFolder data = request.data();
        try (JobWorkspace workspace = JobWorkspace.openWhenFree(data, JobWorkspace.JobKind.IMPORT, progress);
                StagedImportFiles staging = new StagedImportFiles(workspace);
                ImportMessageSorter records = new ImportMessageSorter(
                        workspace.scratch().resolve("sort").file(), now)) {
            ImportStatistics statistics =
                    new ImportStatistics(workspace.scratch().resolve("ids").file());
            List<InputFileSummary> inputs = readFiles(verified, statistics, records::add, staging::reject);
            HistoryAppender appender = staging.history();
            List<PreviousImport> replaced = new ArrayList<>(compare(
                    records,
                    inputs,
                    PreviousImport.allIn(data, progress),
                    statistics,
                    workspace.scratch().resolve("compare").file(),
                    (file, type, day, message) -> appender.add(type, day, message)));

            FileLocation rejected = staging.commitRejected();
            String id = ImportRecord.store(
                            workspace,
                            inputs.stream().map(InputFileSummary::file).toList(),
                            appender,
                            rejected)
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

    /** Checks the input files before any is imported. Returns null if the user gave no checksum manifest. */
    private @Nullable ChecksumVerifiedInputs verifyInputs() {
        ChecksumVerifiedInputs verified = request.manifest() == null
                ? null
                : new ChecksumVerifiedInputs(request.manifest(), request.files(), standardInput, progress);
        TextInputFile.checkAll(request.files());
        if (request.equalRows() == EqualRows.SEPARATE_EVENTS
                && request.files().stream()
                                .map(name -> FileLocation.of(new File(name)))
                                .distinct()
                                .count()
                        < request.files().size()) {
            throw new UsageException("A file is named twice, so with " + OptionNameInMessage.PARTS
                    + " each of its rows would count twice.");
        }
        return verified;
    }

    private List<String> namesToRead(@Nullable ChecksumVerifiedInputs verified) {
        return verified == null ? request.files() : verified.toImport();
    }

    private List<InputFileSummary> readFiles(
            @Nullable ChecksumVerifiedInputs verified,
            ImportStatistics statistics,
            AcceptedSink accepted,
            IOConsumer<RejectedRecord> rejected)
            throws IOException {
        List<InputFileSummary> read = new ArrayList<>();
        for (String name : namesToRead(verified)) {
            try (TextInputFile file = new TextInputFile(name, standardInput, NOTHING_IMPORTED)) {
                ImportFileReader reader = file.sample().isEmpty() ? null : readerFor(file, statistics);
                if (reader == null) {
                    progress.note(file + " is empty.");
                } else {
                    readRecords(file, reader, read.size(), statistics, accepted, rejected);
                }
                ImportedFile imported = verified == null
                        ? new ImportedFile(new File(name).getName(), file.sha256())
                        : verified.confirm(name, file.sha256());
                read.add(new InputFileSummary(file.toString(), imported, reader instanceof DelimitedMessageReader));
            }
        }
        statistics.finish(request.limit());
        return read;
    }

    private ImportFileReader readerFor(TextInputFile file, ImportStatistics statistics) {
        if (!JsonLinesReader.recognises(file)) {
            return new DelimitedMessageReader(file, request.entity(), request.rows(), now, statistics::warn);
        }
        if (request.rows().changesRecords()) {
            progress.note(
                    file + " holds messages, so " + OptionNameInMessage.COLUMNS + ", " + OptionNameInMessage.TYPE + ", "
                            + OptionNameInMessage.TYPES + ", " + OptionNameInMessage.SCENE + " and "
                            + OptionNameInMessage.REVISION
                            + " do not apply to it.");
        }
        return new JsonLinesReader(file, request.entity());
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

    private void readRecords(
            TextInputFile file,
            ImportFileReader reader,
            int index,
            ImportStatistics statistics,
            AcceptedSink accepted,
            IOConsumer<RejectedRecord> rejected)
            throws IOException {
        progress.note(file + ": " + reader.describe());
        for (TextLine raw = reader.next(); raw != null; raw = reader.next()) {
            try {
                ValidRecord valid = reader.validate();
                checkNotAhead(valid.message());
                statistics.accepted(valid.message());
                if (reader instanceof DelimitedMessageReader
                        && request.entity() == EntityType.EVENT
                        && valid.rowHash() == null) {
                    statistics.rowWithId(valid.message().mutation().identity());
                }
                accepted.accept(index, raw.number(), valid);
            } catch (RejectionException why) {
                RejectedRecord record = RejectedRecord.of(file.toString(), raw, why, request.entity(), reader.header());
                statistics.rejected(record);
                rejected.accept(record);
            }
            if (statistics.records() % RECORDS_PER_PROGRESS == 0) {
                progress.advance("Checking " + file, file.bytesRead(), file.size());
            }
        }
    }
}
