package dev.openrec.stream.run;

import dev.openrec.core.message.Rejection;
import dev.openrec.stream.state.Arrived;
import org.jspecify.annotations.Nullable;

/** A record or line with its message, or else with why it has none. */
record Parsed<T>(
        T source, @Nullable Arrived arrived, @Nullable Rejection why) {
    interface Parsing {
        Arrived run() throws Rejection;
    }

    static <T> Parsed<T> of(T source, Parsing parsing) {
        try {
            return new Parsed<>(source, parsing.run(), null);
        } catch (Rejection why) {
            return new Parsed<>(source, null, why);
        }
    }
}
