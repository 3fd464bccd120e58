package dev.openrec.datasets.training;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.UsageException;
import dev.openrec.core.feature.Catalog;
import dev.openrec.stores.export.CsvTable;
import dev.openrec.stores.export.Replacement;
import dev.openrec.stores.files.Location;
import dev.openrec.stores.files.PartFiles;
import dev.openrec.stores.files.StoredJson;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Where a training set goes: a folder of Parquet files, or one CSV file. An earlier one is replaced only by a whole one.
 *
 * @param name a path, a URI, or {@code -} for standard output
 */
public record Destination(String name, Format format) {
    private static final String STANDARD_OUTPUT = "-";
    private static final String NOTE = "_training-set.json";

    public enum Format {
        PARQUET,
        CSV;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** Marks a folder as a training set, and says under which catalog it was made. */
    record Note(int format, int catalogVersion, String catalogSha256, long rows) {
        static final int FORMAT = 1;
    }

    public Destination {
        if (name.isBlank()) {
            throw new UsageException("--to is empty. Is a variable unset?");
        }
        if (name.equals(STANDARD_OUTPUT) && format != Format.CSV) {
            throw new UsageException("Only --format csv can go to standard output.");
        }
    }

    /** Without a format, it is Parquet unless the name says CSV. */
    public static Destination of(String name, @Nullable Format format) {
        boolean csv =
                name.equals(STANDARD_OUTPUT) || name.toLowerCase(Locale.ROOT).endsWith(".csv");
        return new Destination(name, format != null ? format : csv ? Format.CSV : Format.PARQUET);
    }

    public boolean isStandardOutput() {
        return name.equals(STANDARD_OUTPUT);
    }

    @Override
    public String toString() {
        return isStandardOutput() ? "standard output" : Location.parse(name).toString();
    }

    /** Fails if writing here would cost the user something else. */
    void check(TrainingRequest request) {
        if (isStandardOutput()) {
            return;
        }
        Location place = Location.parse(name);
        Location labels = Location.parse(request.labels());
        if (place.contains(labels) || labels.contains(place)) {
            throw new UsageException("--to would replace the labels, or lie among them. Name another place.");
        }
        if (request.history().contains(place)) {
            throw new UsageException("--to is inside history. Name another place.");
        }
        request.data().checkNotKept(place);
        try {
            if (place.exists() && (format == Format.CSV ? place.isFolder() : !isReplaceable(place))) {
                throw new OpenrecException(LabelRows.NOTHING_WRITTEN + ": " + place
                        + (format == Format.CSV
                                ? " is a folder."
                                : " exists, and is not just a folder that training-set has written.")
                        + " Remove it, or name another place.");
            }
        } catch (IOException e) {
            throw OpenrecException.because("Cannot read " + place, e);
        }
    }

    /** Fails now, rather than after the work, if the place cannot be written to. */
    void probe() {
        if (isStandardOutput() || isPipe(name)) {
            return;
        }
        try {
            Replacement.probe(Location.parse(name));
        } catch (IOException e) {
            throw OpenrecException.because("Cannot write to " + this, e);
        }
    }

    /** Or a device. */
    static boolean isPipe(String name) {
        File file = new File(name);
        return file.exists() && !file.isFile() && !file.isDirectory();
    }

    void publish(List<Part> parts, List<String> header, Catalog catalog, OutputStream standardOutput) {
        Replacement.Content csv = out -> {
            new CsvTable(0, out).withHeader(header).finish();
            for (Part part : parts) {
                try (InputStream in = part.file().open()) {
                    in.transferTo(out);
                }
            }
            out.flush();
        };
        try {
            if (format == Format.PARQUET) {
                Replacement.ofFolder(Location.parse(name), gathered(parts, catalog));
            } else if (isStandardOutput()) {
                csv.writeTo(standardOutput);
            } else {
                Replacement.ofFileNamed(name, csv);
            }
        } catch (IOException e) {
            throw OpenrecException.because("Cannot write to " + this, e);
        }
    }

    private static Location gathered(List<Part> parts, Catalog catalog) throws IOException {
        Location folder = parts.get(0).file().parent().resolve("training-set");
        for (Part part : parts) {
            part.file().moveTo(folder.resolve(PartFiles.parquet(part.number())));
        }
        try (OutputStream out = folder.resolve(NOTE).create()) {
            out.write(StoredJson.write(new Note(
                    Note.FORMAT,
                    catalog.version(),
                    catalog.sha256(),
                    parts.stream().mapToLong(Part::rows).sum())));
        }
        return folder;
    }

    private static boolean isReplaceable(Location folder) throws IOException {
        List<String> entries = folder.allNames();
        return folder.isFolder()
                && (entries.isEmpty()
                        || (entries.contains(NOTE)
                                && entries.stream()
                                        .allMatch(entry -> entry.equals(NOTE) || PartFiles.isParquet(entry))));
    }
}
