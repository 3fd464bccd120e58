package dev.openrec.core.compact;

import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.feature.FeatureValueCodec;
import dev.openrec.core.feature.Formula;
import dev.openrec.core.feature.Lookahead;
import dev.openrec.core.feature.ResultTimeline;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Builds one {@link CompactSnapshot}. Add every feature, in the order of the layout. */
public final class CompactSnapshotWriter {
    private static final long MAX_RENEWAL_LEAD_SECONDS = Lookahead.LONGEST.toSeconds() / 2;

    private final CompactLayout layout;
    private final long asOfTime;
    private final ByteWriter values = new ByteWriter(128);
    private int nextFeature;
    private long exactUntil = ResultTimeline.FOREVER;

    /**
     * A compact snapshot that still lacks its revision.
     *
     * @param renewalTime see {@link CompactSnapshot.Header}
     */
    public record Encoded(byte[] bytes, long renewalTime) {}

    public CompactSnapshotWriter(CompactLayout layout, long asOfTime) {
        this.layout = layout;
        this.asOfTime = asOfTime;
    }

    /** Adds a number of the catalog. It is left out if a reader computes it. */
    public void addNumber(double number) {
        if (layout.features.get(nextFeature++).timeDependence() == PublishedFeature.TimeDependence.NONE) {
            FeatureValueCodec.writeNumber(values, number);
        }
    }

    public void addText(String text) {
        nextFeature++;
        FeatureValueCodec.writeValue(values, text);
    }

    /**
     * Adds a custom feature. One with a window is written as the end of its timeline, its first result, and its later
     * steps. A step that begins after the end is the result once all windows are empty.
     */
    public void addTimeline(ResultTimeline timeline) {
        Object first = timeline.steps().get(0).result();
        if (layout.features.get(nextFeature++).timeDependence() != PublishedFeature.TimeDependence.CUSTOM_WINDOW) {
            FeatureValueCodec.writeValue(values, first);
            return;
        }
        exactUntil = Math.min(exactUntil, timeline.exactUntil());
        List<ResultTimeline.Step> later =
                new ArrayList<>(timeline.steps().subList(1, timeline.steps().size()));
        if (timeline.afterWindows() != null) {
            later.add(timeline.afterWindows());
        }
        CompactSnapshot.writeTime(values, timeline.exactUntil(), asOfTime)
                .sized(encode(first))
                .number(later.size());
        later.forEach(
                step -> CompactSnapshot.writeTime(values, step.from(), asOfTime).sized(encode(step.result())));
    }

    /**
     * Returns the compact snapshot. The windows must not have been encoded before.
     *
     * @param lastTime the time of the entity's latest event, or -1 if it has none
     * @param bucketsExactUntil see {@link CompactSnapshot.Header}
     */
    public Encoded finish(long definitionsId, WindowAccumulator windows, long lastTime, long bucketsExactUntil) {
        byte[] tallies = windows.encode(lastTime, ResultTimeline.FOREVER).bytes();
        long renewalTime = renewalTimeBefore(Math.min(exactUntil, windows.exactUntil()));
        // rank-engine reads these features from the JSON, so the snapshot is written again as soon as one changes.
        for (Formula.Aggregate aggregate : layout.notRefreshedByRankEngine) {
            renewalTime = Math.min(renewalTime, windows.nextChangeOf(aggregate));
        }
        ByteWriter out = new ByteWriter(CompactSnapshot.MAX_HEADER_BYTES + tallies.length + values.size());
        out.fixed(definitionsId).number(asOfTime);
        CompactSnapshot.writeTime(out, renewalTime, asOfTime);
        CompactSnapshot.writeTime(out, bucketsExactUntil, asOfTime).number(asOfTime - lastTime);
        if (!layout.windows.isEmpty()) {
            out.sized(tallies);
        }
        return new Encoded(out.raw(values.toBytes()).toBytes(), renewalTime);
    }

    /** The renewal comes early, so that the new snapshot is in Redis before this one expires. */
    private long renewalTimeBefore(long lastExact) {
        return lastExact == ResultTimeline.FOREVER
                ? lastExact
                : Math.max(asOfTime + 1, lastExact - Math.min(MAX_RENEWAL_LEAD_SECONDS, (lastExact - asOfTime) / 2));
    }

    private static ByteWriter encode(@Nullable Object result) {
        ByteWriter out = new ByteWriter(16);
        FeatureValueCodec.writeValue(out, result);
        return out;
    }
}
