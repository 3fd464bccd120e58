package dev.openrec.history.log;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.openrec.core.message.EntityType;
import dev.openrec.history.files.FileLocation;
import java.io.IOException;
import java.io.Serializable;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.Optional;
import org.apache.hadoop.fs.FileStatus;

/**
 * One finished file, as it was when listed.
 *
 * @param path relative to the history folder
 */
public record HistoryFile(String path, long size, long modifiedMillis) implements Serializable {
    private static final String DAY_PREFIX = "dt=";

    /** A file on its own, relative to its folder. */
    public static HistoryFile at(FileLocation file) throws IOException {
        FileStatus status = file.status();
        return new HistoryFile(file.name(), status.getLen(), status.getModificationTime());
    }

    static HistoryFile in(String folder, FileStatus file) {
        return new HistoryFile(folder + "/" + file.getPath().getName(), file.getLen(), file.getModificationTime());
    }

    public EntityType entityType() {
        return EntityType.fromLabel(path.substring(0, path.indexOf('/'))).orElseThrow();
    }

    public String name() {
        return path.substring(path.lastIndexOf('/') + 1);
    }

    /** Whether compaction made it. */
    @JsonIgnore
    public boolean isMerged() {
        return name().startsWith(MergedFileManifest.MERGED_PREFIX);
    }

    /** Relative to the history folder. */
    public String folder() {
        return path.substring(0, path.lastIndexOf('/'));
    }

    /** Empty unless the file lies directly in a day's partition. */
    public Optional<LocalDate> day() {
        return dayOfPartition(folder().substring(folder().indexOf('/') + 1));
    }

    /** The name of a day's folder, which is also that of its partition. */
    public static String partitionName(LocalDate day) {
        return DAY_PREFIX + day;
    }

    /** The day whose folder has this name, if any. */
    public static Optional<LocalDate> dayOfPartition(String folder) {
        try {
            return Optional.of(folder)
                    .filter(name -> name.matches(DAY_PREFIX + "[0-9]{4}-.*"))
                    .map(name -> LocalDate.parse(name.substring(DAY_PREFIX.length())));
        } catch (DateTimeParseException other) {
            return Optional.empty();
        }
    }

    HistoryFile sibling(String name, long otherSize, long otherModifiedMillis) {
        return new HistoryFile(folder() + "/" + name, otherSize, otherModifiedMillis);
    }
}
