package dev.openrec.core.message;

import static java.util.Objects.requireNonNull;

import java.util.Locale;

/** Says why a record is not a valid message. Rejections are routine, so this exception has no stack trace. */
public final class RejectionException extends Exception {
    /** The categories by which rejections are counted. Their labels are stored with the rejected records. */
    public enum Reason {
        TOO_LARGE,
        TOO_DEEP,
        NO_VALUE,
        NOT_UTF8,
        NOT_JSON,
        NOT_AVRO,
        BAD_ENVELOPE,
        MISSING_FIELD,
        WRONG_SHAPE,
        BAD_TIME,
        BAD_QUOTES,
        TOO_FEW_CELLS,
        TOO_MANY_CELLS,
        AMBIGUOUS_DATE,
        AMBIGUOUS_NUMBER,
        BAD_VALUE,
        UNKNOWN_SCHEMA,
        /** This reason and the next are for a valid message that no longer counts. Such a message is never stored. */
        ERASED,
        EXPIRED;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    private final Reason reason;

    public RejectionException(Reason reason, String detail) {
        super(detail, null, false, false);
        this.reason = reason;
    }

    public Reason reason() {
        return reason;
    }

    public String detail() {
        return requireNonNull(getMessage());
    }

    /** Returns this rejection with the name of the field that has caused it. */
    public RejectionException inField(String name) {
        return new RejectionException(reason, name + ": " + detail());
    }
}
