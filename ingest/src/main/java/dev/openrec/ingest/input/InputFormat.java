package dev.openrec.ingest.input;

/** The formats of input files. */
public enum InputFormat {
    /** Text without anything but blank lines. */
    EMPTY,
    DELIMITED,
    JSON_LINES,
    /** An array of objects, or objects that span lines or share a line. */
    JSON_DOCUMENTS,
    AVRO,
    PARQUET;

    /** Whether every record has the same top-level fields, in the same order. */
    public boolean hasSchema() {
        return this == AVRO || this == PARQUET;
    }

    /** Returns what the number of a record counts: "line" or "record". */
    public String unit() {
        return hasSchema() || this == JSON_DOCUMENTS ? "record" : "line";
    }
}
