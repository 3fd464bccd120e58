package dev.openrec.ingest.mapping;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A source record beside what its mapping makes of it. A record with neither a message nor a rejection is filtered.
 *
 * @param place the file, and the record's line or number in it
 */
public record MappingPreview(
        String place,
        String record,
        List<String> messages,
        @Nullable String rejection) {}
