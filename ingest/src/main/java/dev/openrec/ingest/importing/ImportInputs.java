package dev.openrec.ingest.importing;

import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.UsageException;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.log.ImportedFile;
import dev.openrec.ingest.input.InputFile;
import dev.openrec.ingest.input.InputSource;
import dev.openrec.ingest.input.InputUnpacker;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The files of one import. The constructor finds and checks them all, before any is read. */
final class ImportInputs {
    private final @Nullable ChecksumVerifiedInputs verified;
    private final List<InputSource> sources;
    private final InputStream standardInput;
    private final ProgressListener progress;
    private final List<ImportedFile> filesRead = new ArrayList<>();
    private boolean sawArchive;

    interface FileVisitor {
        /** Reads one file's records, and returns whether they were rows. {@code index} counts the files from 0. */
        boolean read(InputFile file, int index, Runnable reportProgress) throws IOException;
    }

    ImportInputs(ImportRequest request, InputStream standardInput, ProgressListener progress) {
        this.standardInput = standardInput;
        this.progress = progress;
        verified = request.manifest() == null
                ? null
                : new ChecksumVerifiedInputs(request.manifest(), request.files(), standardInput, progress);
        sources =
                verified == null ? InputSource.allOf(request.files(), ImportJob.NOTHING_IMPORTED) : verified.toImport();
        Map<FileLocation, InputSource> seen = new HashMap<>();
        for (InputSource source : sources) {
            InputSource same = source.location() == null ? null : seen.put(source.location(), source);
            if (same != null && request.equalRows().areSeparateIn(same.folder(), source.folder())) {
                throw new UsageException("A file is named twice, so as one of the parts of a table ("
                        + OptionNameInMessage.PARTS + ") each of its rows would count twice: " + source);
            }
        }
    }

    /** Whether there may be more than one file. The answer is final once the first file has been opened. */
    boolean mayHoldSeveralFiles() {
        return sources.size() > 1 || sawArchive;
    }

    /** Visits every file, including each member of an archive. */
    List<InputFileSummary> readAll(FileVisitor visitor) throws IOException {
        List<InputFileSummary> summaries = new ArrayList<>();
        for (InputSource source : sources) {
            try (InputUnpacker files = new InputUnpacker(source, standardInput, ImportJob.NOTHING_IMPORTED)) {
                // The source's hash is known only after its last member.
                List<Function<ImportedFile, InputFileSummary>> members = new ArrayList<>();
                for (InputFile file = files.next(); file != null; file = files.next()) {
                    sawArchive |= files.isInArchive();
                    String label = file.toString();
                    String unit = file.format().unit();
                    boolean hasRows = visitor.read(
                            file,
                            summaries.size() + members.size(),
                            () -> files.reportProgress("Checking " + label, progress));
                    members.add(stored -> new InputFileSummary(label, unit, stored, source.folder(), hasRows));
                }
                ImportedFile stored = verified == null
                        ? new ImportedFile(new File(source.name()).getName(), files.sha256())
                        : verified.confirm(source, files.sha256());
                filesRead.add(stored);
                members.forEach(member -> summaries.add(member.apply(stored)));
            }
        }
        return summaries;
    }

    /** Returns the files as they are stored, so an archive is one file. */
    List<ImportedFile> filesRead() {
        return filesRead;
    }
}
