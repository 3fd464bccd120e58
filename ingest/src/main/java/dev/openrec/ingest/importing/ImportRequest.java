package dev.openrec.ingest.importing;

import dev.openrec.core.feature.Catalog;
import dev.openrec.core.message.EntityType;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.ingest.delimited.RowImportOptions;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What to import.
 *
 * @param files paths, or {@code -} for standard input; none for all that the manifest lists
 * @param manifest a file as {@code sha256sum} prints it, to hold them against
 * @param entity what rows and bare messages are; an envelope says for itself
 */
public record ImportRequest(
        DataFolder data,
        List<String> files,
        @Nullable String manifest,
        EntityType entity,
        RowImportOptions rows,
        EqualRows equalRows,
        OnConflict onConflict,
        RejectionLimit limit,
        Catalog catalog) {

    /** What equal event rows without ids are, when they are in two files of one command. */
    public enum EqualRows {
        AMBIGUOUS,
        /** The files overlap. */
        ONE_EVENT,
        /** The files are parts of one table. */
        SEPARATE_EVENTS
    }

    /** What to do if an earlier import holds the same rows under other ids or with other values. */
    public enum OnConflict {
        REFUSE,
        REPLACE,
        ADD
    }
}
