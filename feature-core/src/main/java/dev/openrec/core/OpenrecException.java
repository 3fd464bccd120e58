package dev.openrec.core;

import static java.util.Objects.requireNonNullElse;

import java.io.EOFException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.List;

/** A failure that its message explains in full to a user: what, where, and what to do. */
public class OpenrecException extends RuntimeException {
    private final List<String> details;

    public OpenrecException(String message) {
        this(message, List.of());
    }

    /** Each detail is a line of its own below the message. */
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
                "Out of memory. Give Java more, for example with " + UserOption.JVM_OPTIONS + "=-Xmx4g.", cause);
    }

    /** Describes a library's failure by its innermost cause, which is where the useful words are. */
    public static OpenrecException because(String whatFailed, Throwable cause) {
        return new OpenrecException(describe(whatFailed, cause), cause);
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
            // These two give only a path as their message.
            message = (root instanceof NoSuchFileException ? "no such file: " : "permission denied: ") + message;
        }
        return whatFailed + ": " + message.lines().findFirst().orElse("");
    }
}
