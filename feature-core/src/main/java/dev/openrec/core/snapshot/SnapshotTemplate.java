package dev.openrec.core.snapshot;

import dev.openrec.core.compact.CompactLayout;
import dev.openrec.core.compact.CompactSnapshotWriter;
import dev.openrec.core.compact.PublishedDefinitions;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityKindFeatures;
import dev.openrec.core.feature.Feature;
import dev.openrec.core.feature.Formula;
import dev.openrec.core.feature.FormulaInputs;
import dev.openrec.core.feature.Lookahead;
import dev.openrec.core.feature.ResultTimeline;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes the start of a snapshot, up to its time buckets. Most of those bytes are the same for all entities of one kind,
 * so they are encoded once. Each thread has its own templates, and reuses their buffers.
 */
final class SnapshotTemplate {
    private static final ThreadLocal<Map<EntityKind, SnapshotTemplate>> LAST_USED =
            ThreadLocal.withInitial(HashMap::new);

    private static final byte[] AS_OF_TIME = nextName(ParsedRedisSnapshot.AS_OF_TIME);
    private static final byte[] SOURCE_WATERMARK = nextName("sourceWatermark");
    private static final byte[] EXACT_UNTIL = nextName(ParsedRedisSnapshot.EXACT_UNTIL);
    private static final byte[] FEATURES = JsonByteWriter.ascii(",\"features\":{");
    private static final byte[] STRING_FEATURES = JsonByteWriter.ascii("},\"stringFeatures\":{");

    private static final byte[] CUSTOM_FEATURES =
            JsonByteWriter.ascii("},\"" + ParsedRedisSnapshot.CUSTOM_FEATURES + "\":{");

    final CompactLayout layout;
    final long definitionsId;

    private final Catalog catalog;
    private final byte[] start;
    private final byte[] stamp;
    private final Formula[] formulas;
    private final byte[][] numberNames;
    private final List<Feature.Preferred> preferred;
    private final byte[][] stringNames;
    private final List<Feature.Custom> custom;
    private final byte[][] customNames;
    private final boolean hasCustomFeatures;
    private final JsonByteWriter out = new JsonByteWriter(4096);

    private SnapshotTemplate(Catalog catalog, EntityKind kind) {
        this.catalog = catalog;
        layout = new CompactLayout(PublishedDefinitions.Entity.of(catalog, kind).features());
        definitionsId = PublishedDefinitions.idOf(catalog.stamp());
        EntityKindFeatures features = catalog.featuresOf(kind);
        start = out.raw('{')
                .name("entityType")
                .string(kind.toString())
                .name("entityId")
                .toBytes();
        out.clear()
                .raw(nextName("catalogVersion"))
                .whole(catalog.version())
                .name("catalogSha256")
                .string(catalog.sha256());
        hasCustomFeatures = !catalog.stamp().customFeaturesSha256().isEmpty();
        if (hasCustomFeatures) {
            out.name(ParsedRedisSnapshot.CUSTOM_FEATURES_SHA256)
                    .string(catalog.stamp().customFeaturesSha256());
        }
        stamp = out.toBytes();
        custom = features.custom();
        customNames = namesOf(custom);
        formulas = features.numeric().stream().map(Feature.Numeric::formula).toArray(Formula[]::new);
        numberNames = namesOf(features.numeric());
        preferred = features.preferred();
        stringNames = namesOf(preferred);
    }

    @SuppressWarnings("ReferenceEquality") // Comparing catalogs in full would cost more than the template saves.
    static SnapshotTemplate of(Catalog catalog, EntityKind kind) {
        Map<EntityKind, SnapshotTemplate> templates = LAST_USED.get();
        SnapshotTemplate template = templates.get(kind);
        if (template == null || template.catalog != catalog) {
            template = new SnapshotTemplate(catalog, kind);
            templates.put(kind, template);
        }
        return template;
    }

    /** Returns JSON that lacks the closing brace of its last member. It is valid until the next call. Each feature is also added to {@code compact}. */
    JsonByteWriter write(
            String entityId,
            long lastTime,
            @Nullable TileBoundaries tiles,
            FormulaInputs inputs,
            Lookahead lookahead,
            CompactSnapshotWriter compact) {
        out.clear().raw(start).string(entityId);
        out.raw(AS_OF_TIME).whole(inputs.asOfTime());
        out.raw(SOURCE_WATERMARK).whole(lastTime).raw(stamp);
        if (tiles != null) {
            out.raw(EXACT_UNTIL).whole(tiles.exactUntil());
        }
        out.raw(FEATURES);
        for (int i = 0; i < formulas.length; i++) {
            double number = formulas[i].valueIn(inputs);
            out.raw(numberNames[i]).decimal(number);
            compact.addNumber(number);
        }
        out.raw(STRING_FEATURES);
        for (int i = 0; i < stringNames.length; i++) {
            String text = preferred.get(i).valueIn(inputs);
            out.raw(stringNames[i]).string(text);
            compact.addText(text);
        }
        if (hasCustomFeatures) {
            out.raw(CUSTOM_FEATURES);
        }
        for (int i = 0; i < customNames.length; i++) {
            ResultTimeline timeline = inputs.operators()
                    .timelineOf(custom.get(i).formula(), lookahead.limitsFor(inputs.asOfTime(), lastTime));
            out.raw(customNames[i]).value(timeline.firstValue());
            compact.addTimeline(timeline);
        }
        return out;
    }

    private static byte[][] namesOf(List<? extends Feature> features) {
        byte[][] names =
                features.stream().map(feature -> nextName(feature.name())).toArray(byte[][]::new);
        if (names.length > 0) {
            names[0] = Arrays.copyOfRange(names[0], 1, names[0].length);
        }
        return names;
    }

    /** Encodes the name of a member that follows another one. */
    static byte[] nextName(String name) {
        return new JsonByteWriter(0).raw(',').string(name).raw(':').toBytes();
    }
}
