package dev.openrec.runner.input;

import dev.openrec.core.message.RejectionException;
import dev.openrec.runner.state.PreparedMessage;
import org.jspecify.annotations.Nullable;

/** A record or line with its message, or else with why it has none. */
public record ParsedInput<T>(
        T source,
        @Nullable PreparedMessage prepared,
        @Nullable RejectionException rejection) {
    public interface Parsing {
        PreparedMessage run() throws RejectionException;
    }

    public static <T> ParsedInput<T> of(T source, Parsing parsing) {
        try {
            return new ParsedInput<>(source, parsing.run(), null);
        } catch (RejectionException why) {
            return new ParsedInput<>(source, null, why);
        }
    }
}
