package dev.openrec.stream.state;

import dev.openrec.stream.records.Met;
import dev.openrec.stream.records.Target;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The winning mutation of each identity of some type, and all that follows from the winners. */
interface Ledger {
    /**
     * Takes the message if it wins, and returns null if its identity is new. {@code marks} is told of everything that
     * it or the mutation that it replaces names, whether or not that has changed.
     */
    @Nullable
    Met apply(Arrived arrived, Consumer<Target> marks);
}
