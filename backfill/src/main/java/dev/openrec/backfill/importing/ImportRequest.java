package dev.openrec.backfill.importing;

import dev.openrec.backfill.delimited.RowOptions;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.message.EntityType;
import dev.openrec.stores.folder.DataFolder;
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
        RowOptions rows,
        RejectionLimit limit,
        Catalog catalog) {}
