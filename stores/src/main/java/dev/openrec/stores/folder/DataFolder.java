package dev.openrec.stores.folder;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.UsageException;
import dev.openrec.stores.files.Location;
import dev.openrec.stores.files.StoredJson;
import java.io.IOException;
import java.time.Instant;
import java.util.Optional;

/** Where everything that openrec keeps is, under one root. */
public record DataFolder(Location root) {
    public static final String HISTORY = "hive";

    private static final int MARK_FORMAT = 1;

    public DataFolder {
        if (!root.isLocal()) {
            throw new UsageException(
                    "The data folder " + root + " is not on a local or mounted disk, which its locks"
                            + " need. Name one that is with --data; rebuild can still read remote history with --from-history.");
        }
    }

    record Mark(int format, long durableUpToMillis) {}

    public Location history() {
        return root.resolve(HISTORY);
    }

    public Location generations() {
        return root.resolve("features");
    }

    public Location rejected() {
        return root.resolve("rejected");
    }

    /** The time up to which all that a stream has published is durable in history, if a stream has said so. */
    public Optional<Instant> streamMark() {
        Location file = root.resolve("stream-mark.json");
        try {
            return file.exists()
                    ? Optional.of(Instant.ofEpochMilli(StoredJson.read(file.readAll(), Mark.class, MARK_FORMAT)
                            .durableUpToMillis()))
                    : Optional.empty();
        } catch (IOException e) {
            throw OpenrecException.because("Cannot read " + file, e);
        }
    }
}
