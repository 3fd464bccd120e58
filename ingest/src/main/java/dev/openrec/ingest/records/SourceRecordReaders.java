package dev.openrec.ingest.records;

import dev.openrec.ingest.delimited.DelimitedRecordReader;
import dev.openrec.ingest.input.InputFile;
import dev.openrec.ingest.input.InputFormat;
import dev.openrec.ingest.input.SourceRecordReader;
import org.jspecify.annotations.Nullable;

/** Opens the reader that suits a file's content. */
public final class SourceRecordReaders {
    private SourceRecordReaders() {}

    /**
     * The records include the file's partition columns.
     *
     * @param separator that of delimited text, or null to detect it
     */
    public static SourceRecordReader open(InputFile file, @Nullable String separator) {
        return file.format() == InputFormat.DELIMITED
                ? new DelimitedRecordReader(file.lines(), separator)
                : JsonRecordReader.open(file).withPartitionColumns();
    }
}
