package dev.openrec.client;

import dev.openrec.core.compact.CompactLayout;
import dev.openrec.core.compact.PublishedDefinitions;
import dev.openrec.core.compact.PublishedFeature;
import dev.openrec.core.message.Strings;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One catalog's definitions for one kind of entity, prepared for reading. */
final class KindDefinitions {
    final CompactLayout layout;
    final List<String> idFields;
    private final String kind;
    final String whyUnknown;
    private final Map<String, Integer> indexByName = new LinkedHashMap<>();

    /** {@code whyUnknown} begins the message for a name that these definitions lack. */
    KindDefinitions(String kind, PublishedDefinitions.Entity published, String whyUnknown) {
        this.whyUnknown = whyUnknown;
        this.kind = kind;
        this.layout = new CompactLayout(published.features());
        this.idFields = published.fields();
        published.features().forEach(feature -> indexByName.put(feature.name(), indexByName.size()));
    }

    PublishedFeature feature(String name) {
        Integer index = indexByName.get(name);
        if (index == null) {
            throw new UnknownNameException(
                    whyUnknown + " " + kind + " feature " + Strings.quote(name) + ".", name, indexByName.keySet());
        }
        return layout.features().get(index);
    }

    /** Returns {@link FeatureSelection#ABSENT} unless these definitions have the same name with the same formula. */
    int indexOf(PublishedFeature feature) {
        Integer index = indexByName.get(feature.name());
        return index != null && layout.features().get(index).equals(feature) ? index : FeatureSelection.ABSENT;
    }
}
