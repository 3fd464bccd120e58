package dev.openrec.ingest.input;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** Goes through the entries of an archive in order. An archive that is truncated or damaged fails; it never just ends. */
interface Archive extends Closeable {
    /** A folder or a link is an entry with empty content. */
    record Member(String path, InputStream content) {}

    /** Returns null at the end. The content of the previous member must have been read to its end. */
    @Nullable
    Member next() throws IOException;
}
