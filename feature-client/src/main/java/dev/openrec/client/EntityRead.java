package dev.openrec.client;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.compact.CompactLayout;
import dev.openrec.core.compact.CompactSnapshot;
import dev.openrec.core.compact.ValuesAtTime;
import dev.openrec.core.compact.WindowTallies;
import dev.openrec.core.feature.EntityRef;
import org.jspecify.annotations.Nullable;

/** What one call has found out so far about one known entity. At first it has no values. */
final class EntityRead {
    final EntityRef entity;

    /** The source of the values, unless they come from the snapshot's JSON. */
    @Nullable
    CompactSnapshot compact;

    private final FeatureSelection selection;
    private @Nullable KindDefinitions definitions;
    private ValuesAtTime values = ValuesAtTime.NONE;

    EntityRead(EntityRef entity, FeatureSelection selection) {
        this.entity = entity;
        this.selection = selection;
    }

    void setValues(@Nullable CompactSnapshot source, KindDefinitions ofValues, ValuesAtTime read) {
        compact = source;
        definitions = ofValues;
        values = read;
    }

    /** Whether the whole snapshot could give a current value that the entity still lacks. */
    boolean needsSnapshot() {
        return compact == null
                || (values.time() <= compact.header().bucketsExactUntil()
                        && selection.needsBuckets(values, selection.indexesIn(definitions)));
    }

    long time() {
        return values.time();
    }

    CompactLayout layout() {
        return requireNonNull(definitions).layout;
    }

    /** Windows that were summed for a later time, as by a thread whose clock was read later, cannot be moved back. */
    void updateFromBuckets(WindowTallies windows) {
        if (windows.asOfTime() <= values.time()) {
            values.updateFromBuckets(windows, layout());
        }
    }

    EntityFeatures toFeatures() {
        return new EntityFeatures(entity.id(), selection, values, selection.indexesIn(definitions));
    }
}
