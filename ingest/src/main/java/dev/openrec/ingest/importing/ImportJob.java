package dev.openrec.ingest.importing;

import dev.openrec.core.OpenrecException;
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
import dev.openrec.ingest.input.JsonLinesReader;
import dev.openrec.ingest.input.TextInputFile;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One import. Everything is checked and staged before the first file is renamed into history, and files are named by
 * their content, so running a killed import again adds exactly what is missing.
 */
public final class ImportJob {
    static final String NOTHING_IMPORTED = "Nothing was imported";

    private static final int RECORDS_PER_PROGRESS = 10_000;

    private final ImportRequest request;
    private final InputStream standardInput;
    private final Instant now;
    private final ProgressListener progress;

    /** Takes the records that pass the checks. {@code rowHash} is set for a row whose id was made from its cells. */
    private interface AcceptedSink {
        void accept(int file, Message message, TextLine line, @Nullable String rowHash) throws IOException;
    }

    private interface RejectedSink {
        void accept(RejectedRecord record) throws IOException;
    }

    public ImportJob(ImportRequest request, InputStream standardInput, Clock clock, ProgressListener progress) {
        this.request = request;
        this.standardInput = standardInput;
        this.now = clock.instant();
        this.progress = progress;
    }

    /** Reads and checks everything, and writes nothing to the data folder. */
    public ImportReport dryRun() throws IOException {
        ChecksumVerifiedInputs verified = checkFiles();
        List<PreviousImport> earlier = PreviousImport.allIn(request.data(), progress);
        try (TempFolder scratch = TempFolder.create();
                ImportMessageSorter records = new ImportMessageSorter(scratch.folder(), now)) {
            ImportStatistics statistics = new ImportStatistics(new File(scratch.folder(), "ids"));
            // A first import of one file has nothing to be compared with, so it needs no room for sorting.
            boolean compares = !earlier.isEmpty() || namesToRead(verified).size() > 1;
            List<InputFileSummary> inputs = read(
                    verified, statistics, compares ? records::add : (file, message, line, rowHash) -> {}, record -> {});
            List<PreviousImport> replaced =
                    compare(records, inputs, earlier, statistics, scratch.folder(), (file, type, day, message) -> {});
            return statistics.report(request.catalog(), null, replaced, 0, 0, null);
        }
    }

    /** {@code onWritten} is told of the files that hold its records, whether or not history had them. */
    public ImportReport run(Consumer<List<HistoryFile>> onWritten) {
        ChecksumVerifiedInputs verified = checkFiles();
        DataFolder data = request.data();
        try (JobWorkspace workspace = JobWorkspace.openWhenFree(data, JobWorkspace.JobKind.IMPORT, progress);
                StagedImportFiles staging = new StagedImportFiles(workspace);
                ImportMessageSorter records = new ImportMessageSorter(
                        workspace.scratch().resolve("sort").file(), now)) {
            ImportStatistics statistics =
                    new ImportStatistics(workspace.scratch().resolve("ids").file());
            List<InputFileSummary> inputs = read(verified, statistics, records::add, staging::reject);
            HistoryAppender batch = staging.batch();
            List<PreviousImport> replaced = new ArrayList<>(compare(
                    records,
                    inputs,
                    PreviousImport.allIn(data, progress),
                    statistics,
                    workspace.scratch().resolve("compare").file(),
                    (file, type, day, message) -> batch.add(type, day, message)));

            FileLocation rejected = staging.commitRejected();
            String id = ImportRecord.store(
                            workspace,
                            inputs.stream().map(InputFileSummary::file).toList(),
                            batch,
                            rejected)
                    .id();
            int newFiles = batch.commit();
            // The earlier imports go last, so that a run that is killed here has lost nothing.
            replaced.removeIf(earlier -> earlier.id().equals(id));
            if (!replaced.isEmpty()) {
                ImportUndoPlan.of(replaced, PreviousImport.allIn(data, ProgressListener.SILENT))
                        .apply(workspace, progress);
            }
            onWritten.accept(batch.committedFiles());
            return statistics.report(request.catalog(), id, replaced, batch.fileCount(), newFiles, rejected);
        } catch (IOException | UncheckedIOException e) {
            throw OpenrecException.because("Cannot write to " + data.root(), e);
        }
    }

    /** Passes the sorted records on, and compares them with earlier imports. Returns the imports that are to be replaced. */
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
        try (ImportConflictDetector check =
                new ImportConflictDetector(request.data().history(), compared, inputs, request.entity(), scratch)) {
            long repeated = records.forEach(inputs, request.equalRows(), progress, (file, type, day, message) -> {
                next.visit(file, type, day, message);
                if (!compared.isEmpty()) {
                    String folder = type + "/" + HistoryFile.partitionName(day);
                    folders.add(folder);
                    check.add(file, type, folder, message);
                }
            });
            if (repeated > 0) {
                statistics.warn("another of the files has the row, so it counts once", repeated);
            }
            ImportConflicts conflicts = new ImportConflicts(check.finish(progress, statistics::warn));
            if (request.onConflict() == OnConflict.REPLACE) {
                folders.addAll(check.comparedFolders());
                return conflicts.toReplace(earlier, inputs, folders);
            }
            conflicts.refuseAny();
            return List.of();
        }
    }

    /** Null without a manifest. */
    private @Nullable ChecksumVerifiedInputs checkFiles() {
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
            throw new UsageException("A file is named twice, so with --parts each of its rows would count twice.");
        }
        return verified;
    }

    private List<String> namesToRead(@Nullable ChecksumVerifiedInputs verified) {
        return verified == null ? request.files() : verified.toImport();
    }

    private List<InputFileSummary> read(
            @Nullable ChecksumVerifiedInputs verified,
            ImportStatistics statistics,
            AcceptedSink accepted,
            RejectedSink rejected)
            throws IOException {
        List<InputFileSummary> read = new ArrayList<>();
        for (String name : namesToRead(verified)) {
            try (TextInputFile file = new TextInputFile(name, standardInput, NOTHING_IMPORTED)) {
                ImportFileReader reader = file.sample().isEmpty() ? null : readerFor(file, statistics);
                if (reader == null) {
                    progress.note(file + " is empty.");
                } else {
                    read(file, reader, read.size(), statistics, accepted, rejected);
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
            progress.note(file
                    + " holds messages, so --columns, --type, --types, --scene and --revision do not apply to it.");
        }
        return new JsonLinesReader(file, request.entity());
    }

    /** One stray date would otherwise be the latest time in history. A delete may name such an event, to take it back. */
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

    private void read(
            TextInputFile file,
            ImportFileReader reader,
            int index,
            ImportStatistics statistics,
            AcceptedSink accepted,
            RejectedSink rejected)
            throws IOException {
        progress.note(file + ": " + reader.describe());
        for (TextLine raw = reader.next(); raw != null; raw = reader.next()) {
            try {
                ImportFileReader.ValidRecord checked = reader.validate();
                checkNotAhead(checked.message());
                statistics.accepted(checked.message());
                if (reader instanceof DelimitedMessageReader
                        && request.entity() == EntityType.EVENT
                        && checked.rowHash() == null) {
                    statistics.rowWithId(checked.message().mutation().identity());
                }
                accepted.accept(
                        index, checked.message(), new TextLine(checked.line(), raw.number()), checked.rowHash());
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
