package dev.openrec.recall.live;

import dev.openrec.recall.model.SimilarAndHotItemLookup;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Supplies the newest recall model to the stream. One source lasts across the stream's restarts. */
interface RecallModelSource {
    /** A model and the id of its build. The id is null for the empty model, which is used while there is no build. */
    record Loaded(@Nullable String build, SimilarAndHotItemLookup model) {
        static final Loaded NONE = new Loaded(null, SimilarAndHotItemLookup.EMPTY);
    }

    /** Empty until the first model is ready. A call may close the model that an earlier call returned. */
    Optional<Loaded> latest();

    /** Whether a newer model is being loaded. */
    boolean isLoading();

    /** Waits until the model that is being loaded is ready. Returns at once if none is being loaded. */
    void awaitLoading(Duration atMost);
}
