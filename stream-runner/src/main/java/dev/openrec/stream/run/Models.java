package dev.openrec.stream.run;

import dev.openrec.core.recall.Model;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The builds of similar items, as they come. It outlasts sessions. */
public interface Models {
    /** {@code build} is null for the empty model, which stands in while there is none. */
    record Loaded(@Nullable String build, Model model) {
        public static final Loaded NONE = new Loaded(null, Model.EMPTY);
    }

    /** Empty until the first is ready. What earlier calls gave may not be used any more. */
    Optional<Loaded> latest();

    /** Whether another is on its way. */
    boolean isLoading();

    /** Waits for it, if it is. */
    void awaitLoading(Duration atMost);
}
