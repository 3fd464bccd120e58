package dev.openrec.runner.state;

import dev.openrec.stream.state.DirtyKey;
import dev.openrec.stream.state.PreviousWinner;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The winning mutation of each identity of some type, and all that follows from the winners. */
interface WinnerLedger {
    /**
     * Takes the message if it wins, and returns null if its identity is new. {@code marks} is told of everything that
     * it or the mutation that it replaces names, whether or not that has changed.
     */
    @Nullable
    PreviousWinner apply(PreparedMessage prepared, Consumer<DirtyKey> marks);
}
