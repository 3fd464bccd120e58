package dev.openrec.core;

import static java.util.Objects.requireNonNullElse;

import java.io.EOFException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.List;

/** A failure whose message tells the user what failed, where, and what to do, so that no stack trace is needed. */
public class OpenrecException extends RuntimeException {
    private final List<String> details;

    public OpenrecException(String message) {
        this(message, List.of());
    }

    /** Each detail is printed on its own line below the message. */
    public OpenrecException(String message, List<String> details) {
        super(message);
        this.details = List.copyOf(details);
    }

    public OpenrecException(String message, Throwable cause) {
        super(message, cause);
        this.details = List.of();
    }

    public List<String> details() {
        return details;
    }

    public static OpenrecException outOfMemory(Throwable cause) {
        return new OpenrecException(
                "Out of memory. Give Java more, for example with " + OptionNameInMessage.JVM_OPTIONS + "=-Xmx4g.",
                cause);
    }

    /** Wraps a library's failure. The message quotes the innermost cause, which is usually the most specific. */
    public static OpenrecException because(String whatFailed, Throwable cause) {
        return new OpenrecException(describe(whatFailed, cause), cause);
    }

    /** Explains the failure of a task. If one of the causes is already explained, that cause is returned. */
    public static OpenrecException ofFailedTask(String whatFailed, Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof OpenrecException explained) {
                return explained;
            }
            if (cause instanceof OutOfMemoryError) {
                return outOfMemory(failure);
            }
        }
        return because(whatFailed, failure);
    }

    static String describe(String whatFailed, Throwable cause) {
        Throwable root = cause;
        while (root.getCause() != null) {
            root = root.getCause();
        }
        String message = requireNonNullElse(
                root.getMessage(),
                root instanceof EOFException
                        ? "it ends too early"
                        : root.getClass().getSimpleName());
        if (root instanceof NoSuchFileException || root instanceof AccessDeniedException) {
            // The message of these two exceptions is only a path.
            message = (root instanceof NoSuchFileException ? "no such file: " : "permission denied: ") + message;
        }
        return whatFailed + ": " + message.lines().findFirst().orElse("");
    }
}
