package dev.openrec.core.snapshot;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import dev.openrec.core.feature.AsOf;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.feature.Feature;
import dev.openrec.core.feature.FeatureSet;
import dev.openrec.core.feature.Lifetime;
import dev.openrec.core.feature.Summary;
import dev.openrec.core.feature.Tallies;
import dev.openrec.core.feature.Tally;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Makes a snapshot from an entity's active seconds, newest first, and its lifetime totals. A second is written out as
 * it arrives, so the builder holds little more than the JSON itself.
 */
public final class SnapshotBuilder {
    /** How far back the per-second buckets go. */
    public static final Duration RECENT = Duration.ofDays(30);

    // The fast writer gives the shortest digits on every JDK; Double.toString changed in 19.
    private static final JsonFactory JSON = JsonFactory.builder()
            .enable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER)
            .build();

    private final Catalog catalog;
    private final FeatureSet features;
    private final Entity entity;
    private final long asOfTime;
    private final long lastTime;

    private final Tallies sinceLastAdded = new Tallies();
    private final Map<Duration, Tallies> windows = new HashMap<>();
    private final Part timeCounts = new Part();
    private final Part stats = new Part();

    /** {@code lastTime} is that of the latest counted event, or 0. */
    public SnapshotBuilder(Catalog catalog, Entity entity, AsOf asOf, long lastTime) {
        this.catalog = catalog;
        this.features = catalog.featuresOf(entity.kind());
        this.entity = entity;
        this.asOfTime = asOf.timeGiven(lastTime);
        this.lastTime = lastTime;
    }

    /** Seconds before this one matter only through the lifetime totals, and need not be added. */
    public long oldestSecond() {
        List<Duration> spans = features.windows();
        long longest = spans.isEmpty() ? 0 : spans.get(spans.size() - 1).toSeconds();
        return Math.min(lastTime - RECENT.toSeconds(), asOfTime - longest);
    }

    /** Each call must be for an earlier second than the last. */
    public void addSecond(long second, Tallies tallies) {
        closeWindowsAfter(second);
        if (windows.size() < features.windows().size()) {
            sinceLastAdded.addAll(tallies);
        }
        String key = Long.toString(second);
        Tally total = tallies.total();
        try {
            if (second >= lastTime - RECENT.toSeconds()) {
                timeCounts.json.writeNumberField(key, total.count());
            }
            if (second >= asOfTime - RECENT.toSeconds()) {
                writeBucket(stats.json, key, total, tallies);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public Snapshot build(Lifetime lifetime) {
        closeWindowsAfter(Long.MIN_VALUE);
        Summary summary = new Summary(asOfTime, lifetime, windows);
        try {
            Part whole = new Part();
            JsonGenerator json = whole.json;
            json.writeStringField("entityType", entity.kind().toString());
            json.writeStringField("entityId", entity.id());
            json.writeNumberField("asOfTime", asOfTime);
            json.writeNumberField("sourceWatermark", lastTime);
            json.writeNumberField("catalogVersion", catalog.version());
            json.writeStringField("catalogSha256", catalog.sha256());
            json.writeObjectFieldStart("features");
            for (Feature.Numeric feature : features.numeric()) {
                json.writeNumberField(feature.name(), feature.formula().valueIn(summary));
            }
            json.writeEndObject();
            json.writeObjectFieldStart("stringFeatures");
            for (Feature.Preferred feature : features.preferred()) {
                json.writeStringField(feature.name(), feature.valueIn(summary));
            }
            json.writeEndObject();
            whole.include("recentEventTimeCounts", timeCounts);
            whole.include("recentEventStats", stats);
            return new Snapshot(
                    entity,
                    lifetime.tallies().total().count(),
                    lastTime,
                    whole.finish().join());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A window that begins after this second has seen all that it will. */
    private void closeWindowsAfter(long second) {
        List<Duration> spans = features.windows();
        for (int i = windows.size();
                i < spans.size() && second < asOfTime - spans.get(i).toSeconds();
                i++) {
            windows.put(spans.get(i), sinceLastAdded.copy());
        }
    }

    private static void writeBucket(JsonGenerator json, String key, Tally total, Tallies tallies) throws IOException {
        json.writeObjectFieldStart(key);
        json.writeNumberField("count", (double) total.count());
        json.writeNumberField("value_sum", total.valueSum().doubleValue());
        for (Map.Entry<String, Tally> entry : tallies.byAction().entrySet()) {
            Tally tally = entry.getValue();
            json.writeNumberField("count:" + entry.getKey(), (double) tally.count());
            if (tally.priceCount() > 0) {
                json.writeNumberField("price_count:" + entry.getKey(), (double) tally.priceCount());
                json.writeNumberField(
                        "price_sum:" + entry.getKey(), tally.priceSum().doubleValue());
            }
        }
        json.writeEndObject();
    }

    /** A JSON object being written to memory. */
    private static final class Part {
        final Chunks bytes = new Chunks();
        final JsonGenerator json;

        Part() {
            try {
                json = JSON.createGenerator(bytes);
                json.writeStartObject();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        void include(String name, Part part) throws IOException {
            json.writeFieldName(name);
            json.writeRawValue("");
            json.flush();
            bytes.take(part.finish());
        }

        Chunks finish() throws IOException {
            json.writeEndObject();
            json.close();
            return bytes;
        }
    }
}
