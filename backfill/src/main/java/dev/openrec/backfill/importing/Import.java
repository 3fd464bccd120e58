package dev.openrec.backfill.importing;

import java.time.Duration;
import dev.openrec.core.message.Mutation;
import dev.openrec.backfill.delimited.DelimitedReader;
import dev.openrec.backfill.input.InputFile;
import dev.openrec.backfill.input.JsonLinesReader;
import dev.openrec.backfill.input.RecordReader;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.Progress;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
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
import java.util.List;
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

    /** Where checked records go. */
    interface Sink {
        /** {@code rowHash} is set for a row whose id was made from its cells. */
        void accept(int file, Message message, Line line, @Nullable String rowHash) throws IOException;

        void reject(RejectedRecord record) throws IOException;
    }

    public Import(ImportRequest request, InputStream standardInput, Clock clock, Progress progress) {
        this.request = request;
        this.standardInput = standardInput;
        this.now = clock.instant();
        this.progress = progress;
    }

    /** Reads and checks everything, and writes nothing. */
    public ImportReport dryRun() throws IOException {
        Publication publication = checkFiles();
        Census census = new Census(new File(System.getProperty("java.io.tmpdir")));
        read(publication, census, new Sink() {
            @Override
            public void accept(int file, Message message, Line line, @Nullable String rowHash) {}

            @Override
            public void reject(RejectedRecord record) {}
        });
        return census.report(request.catalog(), 0, 0, null);
    }

    /** {@code onWritten} is told of the files that hold its records, whether or not history had them. */
    public ImportReport run(Consumer<List<HistoryFile>> onWritten) {
        Publication publication = checkFiles();
        DataFolder data = request.data();
        try (Workspace workspace = Workspace.await(data, Workspace.Job.IMPORT, progress);
                Staging staging = new Staging(workspace, data, now)) {
            Census census = new Census(workspace.scratch().resolve("ids").file());
            List<ImportedFile> files = read(publication, census, staging);
            HistoryBatch batch = staging.toBatch(progress);
            Location rejected = staging.publishRejected();
            ImportReceipt.store(workspace, files, batch);
            int newFiles = batch.publish();
            onWritten.accept(batch.published());
            return census.report(request.catalog(), batch.fileCount(), newFiles, rejected);
        } catch (IOException | UncheckedIOException e) {
            throw OpenrecException.because("Cannot write to " + data.root(), e);
        }
    }

    /** Null without a manifest. */
    private @Nullable Publication checkFiles() {
        Publication publication = request.manifest() == null
                ? null
                : new Publication(request.manifest(), request.files(), standardInput, progress);
        InputFile.checkAll(request.files());
        return publication;
    }

    private List<ImportedFile> read(@Nullable Publication publication, Census census, Sink sink) throws IOException {
        List<ImportedFile> read = new ArrayList<>();
        for (String name : publication == null ? request.files() : publication.toImport()) {
            try (InputFile file = new InputFile(name, standardInput, NOTHING_IMPORTED)) {
                read(file, read.size(), census, sink);
                read.add(
                        publication == null
                                ? new ImportedFile(new File(name).getName(), file.sha256())
                                : publication.confirm(name, file.sha256()));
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
            if (time.isAfter(now.plus(Duration.ofDays(1)))) {
                throw new Rejection(Rejection.Reason.BAD_TIME, "time " + time + " is over a day ahead of the clock");
            }
        }
        message.checkNotAheadOf(now);
    }

    private void read(InputFile file, int index, Census census, Sink sink) throws IOException {
        if (file.sample().isEmpty()) {
            progress.note(file + " is empty.");
            return;
        }
        RecordReader reader = readerFor(file, census);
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
                sink.accept(index, checked.message(), new Line(checked.line(), raw.number()), checked.rowHash());
            } catch (Rejection why) {
                RejectedRecord record = RejectedRecord.of(file.toString(), raw, why, request.entity(), reader.header());
                census.rejected(record);
                sink.reject(record);
            }
            if (census.records() % RECORDS_PER_PROGRESS == 0) {
                progress.advance("Checking " + file, file.bytesRead(), file.size());
            }
        }
    }
}
