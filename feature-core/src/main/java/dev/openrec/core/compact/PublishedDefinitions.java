package dev.openrec.core.compact;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.Digests;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.CatalogStamp;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.FeatureField;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The definitions of one catalog's features, as writers keep them in Redis for readers.
 *
 * @param entities by the name of the kind
 */
public record PublishedDefinitions(
        int format,
        int catalogVersion,
        String catalogSha256,
        String customFeaturesSha256,
        Map<String, Entity> entities) {
    /** The version of this document, and of the compact snapshots that it describes. */
    public static final int FORMAT = 1;

    /**
     * The definitions for one kind of entity.
     *
     * @param fields the event fields that identify a custom entity; empty for a built-in kind
     * @param features in the order of a compact snapshot's values
     */
    public record Entity(List<String> fields, List<PublishedFeature> features) {
        public static Entity of(Catalog catalog, EntityKind kind) {
            return new Entity(
                    catalog.projection().definitionOf(kind).stream()
                            .flatMap(entity -> entity.fields().stream())
                            .map(FeatureField::label)
                            .toList(),
                    catalog.featuresOf(kind).all().stream()
                            .map(feature -> PublishedFeature.of(feature, kind))
                            .toList());
        }
    }

    public static PublishedDefinitions of(Catalog catalog) {
        Map<String, Entity> entities = new LinkedHashMap<>();
        catalog.kinds().forEach(kind -> entities.put(kind.name(), Entity.of(catalog, kind)));
        return new PublishedDefinitions(
                FORMAT, catalog.version(), catalog.sha256(), catalog.stamp().customFeaturesSha256(), entities);
    }

    /** Returns the number by which compact snapshots name the definitions with this stamp. */
    public static long idOf(CatalogStamp stamp) {
        String text = FORMAT + " " + stamp.version() + " " + stamp.sha256() + " " + stamp.customFeaturesSha256();
        return HexFormat.fromHexDigitsToLong(Digests.sha256Of(text.getBytes(UTF_8)), 0, 16);
    }

    public long id() {
        return idOf(new CatalogStamp(catalogVersion, catalogSha256, customFeaturesSha256));
    }
}
