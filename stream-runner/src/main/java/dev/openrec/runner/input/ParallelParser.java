package dev.openrec.runner.input;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.message.RejectionException;
import dev.openrec.runner.state.LightEngineState;
import dev.openrec.stream.state.ParallelTasks;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Parses Kafka records or history lines on all cores, and applies them to the state in their original order. */
public final class ParallelParser {
    /** Is called on several threads at once. */
    public interface Parser<T, R> {
        R parse(T input) throws RejectionException;
    }

    private record Result<T, R>(
            T input, @Nullable R parsed, @Nullable RejectionException rejection) {}

    private ParallelParser() {}

    /** Stops once the state's memory is overfull, and returns the inputs that it has not passed to either callback. */
    public static <T, R> List<T> parseAndApply(
            List<T> inputs,
            LightEngineState state,
            Parser<T, R> parser,
            BiConsumer<T, R> onValid,
            BiConsumer<T, RejectionException> onInvalid) {
        List<T> unapplied = new ArrayList<>();
        ParallelTasks.forEachInOrder(inputs, input -> parse(input, parser), result -> {
            if (!unapplied.isEmpty() || state.isOverfull()) {
                unapplied.add(result.input());
            } else if (result.parsed() != null) {
                onValid.accept(result.input(), result.parsed());
            } else {
                onInvalid.accept(result.input(), requireNonNull(result.rejection()));
            }
        });
        return unapplied;
    }

    private static <T, R> Result<T, R> parse(T input, Parser<T, R> parser) {
        try {
            return new Result<>(input, parser.parse(input), null);
        } catch (RejectionException rejection) {
            return new Result<>(input, null, rejection);
        }
    }
}
