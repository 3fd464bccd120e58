package dev.openrec.ingest.field;

import dev.openrec.core.message.RejectionException;

/** Reads a field's text as a number, by the conventions of the field's file. Text that is not a number is returned unchanged. */
public interface FieldNumberParser {

    /** For JSON, Avro and Parquet, whose numbers are the same in every locale. */
    FieldNumberParser PLAIN = new FieldNumberParser() {};

    /** Returns a number such as {@code 1.234,50} as a plain decimal. */
    default String toPlainDecimal(FieldPath path, String text) throws RejectionException {
        return text;
    }

    /** Changes only a number such as {@code 1,234}, which cannot be read without knowing the file's decimal mark. */
    default String resolveIfAmbiguous(FieldPath path, String text) throws RejectionException {
        return text;
    }
}
