package dev.openrec.backfill.importing;

import dev.openrec.backfill.delimited.DelimitedReader;
import dev.openrec.backfill.importing.ImportRequest.EqualRows;
import dev.openrec.backfill.importing.ImportRequest.OnConflict;
import dev.openrec.backfill.input.InputFile;
import dev.openrec.backfill.input.JsonLinesReader;
import dev.openrec.backfill.input.RecordReader;
import dev.openrec.backfill.search.Scratch;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.Progress;
import dev.openrec.core.UsageException;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.message.Rejection;
import dev.openrec.stores.files.Line;
import dev.openrec.stores.files.Location;
import dev.openrec.stores.folder.DataFolder;
import dev.openrec.stores.folder.RejectedRecord;
import dev.openrec.stores.folder.Workspace;
import dev.openrec.stores.history.HistoryBatch;
import dev.openrec.stores.history.HistoryFile;
import dev.openrec.stores.history.ImportReceipt;
import dev.openrec.stores.history.ImportedFile;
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
public final class Import {
    static final String NOTHING_IMPORTED = "Nothing was imported";

    private static final int RECORDS_PER_PROGRESS = 10_000;

    private final ImportRequest request;
    private final InputStream standardInput;
    private final Instant now;
    private final Progress progress;

    /** Takes the records that pass the checks. {@code rowHash} is set for a row whose id was made from its cells. */
    private interface AcceptedSink {
        void accept(int file, Message message, Line line, @Nullable String rowHash) throws IOException;
    }

    private interface RejectedSink {
        void accept(RejectedRecord record) throws IOException;
    }

    public Import(ImportRequest request, InputStream standardInput, Clock clock, Progress progress) {
        this.request = request;
        this.standardInput = standardInput;
        this.now = clock.instant();
        this.progress = progress;
    }

    /** Reads and checks everything, and writes nothing to the data folder. */
    public ImportReport dryRun() throws IOException {
        Publication publication = checkFiles();
        List<EarlierImport> earlier = EarlierImport.allIn(request.data(), progress);
        try (Scratch scratch = Scratch.create();
                SortedRecords records = new SortedRecords(scratch.folder(), now)) {
            Census census = new Census(new File(scratch.folder(), "ids"));
            // A first import of one file has nothing to be compared with, so it needs no room for sorting.
            boolean compares = !earlier.isEmpty() || namesToRead(publication).size() > 1;
            List<InputSummary> inputs = read(
                    publication, census, compares ? records::add : (file, message, line, rowHash) -> {}, record -> {});
            List<EarlierImport> replaced =
                    compare(records, inputs, earlier, census, scratch.folder(), (file, type, day, message) -> {});
            return census.report(request.catalog(), null, replaced, 0, 0, null);
        }
    }

    /** {@code onWritten} is told of the files that hold its records, whether or not history had them. */
    public ImportReport run(Consumer<List<HistoryFile>> onWritten) {
        Publication publication = checkFiles();
        DataFolder data = request.data();
        try (Workspace workspace = Workspace.await(data, Workspace.Job.IMPORT, progress);
                Staging staging = new Staging(workspace);
                SortedRecords records =
                        new SortedRecords(workspace.scratch().resolve("sort").file(), now)) {
            Census census = new Census(workspace.scratch().resolve("ids").file());
            List<InputSummary> inputs = read(publication, census, records::add, staging::reject);
            HistoryBatch batch = staging.batch();
            List<EarlierImport> replaced = new ArrayList<>(compare(
                    records,
                    inputs,
                    EarlierImport.allIn(data, progress),
                    census,
                    workspace.scratch().resolve("compare").file(),
                    (file, type, day, message) -> batch.add(type, day, message)));

            Location rejected = staging.publishRejected();
            String id = ImportReceipt.store(
                            workspace, inputs.stream().map(InputSummary::file).toList(), batch, rejected)
                    .id();
            int newFiles = batch.publish();
            // The earlier imports go last, so that a run that is killed here has lost nothing.
            replaced.removeIf(earlier -> earlier.id().equals(id));
            if (!replaced.isEmpty()) {
                UndoPlan.of(replaced, EarlierImport.allIn(data, Progress.SILENT))
                        .apply(workspace, progress);
            }
            onWritten.accept(batch.published());
            return census.report(request.catalog(), id, replaced, batch.fileCount(), newFiles, rejected);
        } catch (IOException | UncheckedIOException e) {
            throw OpenrecException.because("Cannot write to " + data.root(), e);
        }
    }

    /** Passes the sorted records on, and compares them with earlier imports. Returns the imports that are to be replaced. */
    private List<EarlierImport> compare(
            SortedRecords records,
            List<InputSummary> inputs,
            List<EarlierImport> earlier,
            Census census,
            File scratch,
            SortedRecords.Visitor next)
            throws IOException {
        List<EarlierImport> compared = request.onConflict() == OnConflict.ADD ? List.of() : earlier;
        Set<String> folders = new HashSet<>();
        try (ConflictCheck check =
                new ConflictCheck(request.data().history(), compared, inputs, request.entity(), scratch)) {
            long repeated = records.forEach(inputs, request.equalRows(), progress, (file, type, day, message) -> {
                next.visit(file, type, day, message);
                if (!compared.isEmpty()) {
                    String folder = type + "/" + HistoryFile.nameOf(day);
                    folders.add(folder);
                    check.add(file, type, folder, message);
                }
            });
            if (repeated > 0) {
                census.warn("another of the files has the row, so it counts once", repeated);
            }
            Conflicts conflicts = new Conflicts(check.finish(progress, census::warn));
            if (request.onConflict() == OnConflict.REPLACE) {
                folders.addAll(check.comparedFolders());
                return conflicts.toReplace(earlier, inputs, folders);
            }
            conflicts.refuseAny();
            return List.of();
        }
    }

    /** Null without a manifest. */
    private @Nullable Publication checkFiles() {
        Publication publication = request.manifest() == null
                ? null
                : new Publication(request.manifest(), request.files(), standardInput, progress);
        InputFile.checkAll(request.files());
        if (request.equalRows() == EqualRows.SEPARATE_EVENTS
                && request.files().stream()
                                .map(name -> Location.of(new File(name)))
                                .distinct()
                                .count()
                        < request.files().size()) {
            throw new UsageException("A file is named twice, so with --parts each of its rows would count twice.");
        }
        return publication;
    }

    private List<String> namesToRead(@Nullable Publication publication) {
        return publication == null ? request.files() : publication.toImport();
    }

    private List<InputSummary> read(
            @Nullable Publication publication, Census census, AcceptedSink accepted, RejectedSink rejected)
            throws IOException {
        List<InputSummary> read = new ArrayList<>();
        for (String name : namesToRead(publication)) {
            try (InputFile file = new InputFile(name, standardInput, NOTHING_IMPORTED)) {
                RecordReader reader = file.sample().isEmpty() ? null : readerFor(file, census);
                if (reader == null) {
                    progress.note(file + " is empty.");
                } else {
                    read(file, reader, read.size(), census, accepted, rejected);
                }
                ImportedFile imported = publication == null
                        ? new ImportedFile(new File(name).getName(), file.sha256())
                        : publication.confirm(name, file.sha256());
                read.add(new InputSummary(file.toString(), imported, reader instanceof DelimitedReader));
            }
        }
        census.finish(request.limit());
        return read;
    }

    private RecordReader readerFor(InputFile file, Census census) {
        if (!JsonLinesReader.recognises(file)) {
            return new DelimitedReader(file, request.entity(), request.rows(), now, census::warn);
        }
        if (request.rows().changeRecords()) {
            progress.note(file
                    + " holds messages, so --columns, --type, --types, --scene and --revision do not apply to it.");
        }
        return new JsonLinesReader(file, request.entity());
    }

    /** One stray date would otherwise be the latest time in history. A delete may name such an event, to take it back. */
    private void checkNotAhead(Message message) throws Rejection {
        if (message.mutation() instanceof Mutation.OfEvent of && !of.version().deleted()) {
            Instant time = Instant.ofEpochSecond(of.event().time());
            if (time.isAfter(now.plus(Message.MAX_AHEAD))) {
                throw new Rejection(Rejection.Reason.BAD_TIME, "time " + time + " is over a day ahead of the clock");
            }
        }
        message.checkNotAheadOf(now);
    }

    private void read(
            InputFile file, RecordReader reader, int index, Census census, AcceptedSink accepted, RejectedSink rejected)
            throws IOException {
        progress.note(file + ": " + reader.describe());
        for (Line raw = reader.next(); raw != null; raw = reader.next()) {
            try {
                RecordReader.Checked checked = reader.check();
                checkNotAhead(checked.message());
                census.accepted(checked.message());
                if (reader instanceof DelimitedReader
                        && request.entity() == EntityType.EVENT
                        && checked.rowHash() == null) {
                    census.rowWithId(checked.message().mutation().identity());
                }
                accepted.accept(index, checked.message(), new Line(checked.line(), raw.number()), checked.rowHash());
            } catch (Rejection why) {
                RejectedRecord record = RejectedRecord.of(file.toString(), raw, why, request.entity(), reader.header());
                census.rejected(record);
                rejected.accept(record);
            }
            if (census.records() % RECORDS_PER_PROGRESS == 0) {
                progress.advance("Checking " + file, file.bytesRead(), file.size());
            }
        }
    }
}
