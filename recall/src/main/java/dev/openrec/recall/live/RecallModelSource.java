package dev.openrec.recall.live;

import dev.openrec.recall.model.RecallModel;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The builds of similar items, as they come. It outlasts sessions. */
public interface RecallModelSource {
    /** {@code build} is null for the empty model, which stands in while there is none. */
    record Loaded(@Nullable String build, RecallModel model) {
        public static final Loaded NONE = new Loaded(null, RecallModel.EMPTY);
    }

    /** Empty until the first is ready. What earlier calls gave may not be used any more. */
    Optional<Loaded> latest();

    /** Whether another is on its way. */
    boolean isLoading();

    /** Waits for it, if it is. */
    void awaitLoading(Duration atMost);
}
