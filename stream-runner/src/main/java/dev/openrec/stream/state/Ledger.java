package dev.openrec.stream.state;

import dev.openrec.core.message.Version;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The winning mutation of each identity of some type, and all that follows from the winners. */
interface Ledger {
    /** What an incoming mutation met: the version that was winning until now. */
    record Met(Version version, Standing standing) {}

    /**
     * Takes the message if it wins, and returns null if its identity is new. {@code marks} is told of everything that
     * it or the mutation that it replaces names, whether or not that has changed.
     */
    @Nullable
    Met apply(Arrived arrived, Consumer<Target> marks);
}
