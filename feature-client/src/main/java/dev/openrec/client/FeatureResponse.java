package dev.openrec.client;

import dev.openrec.core.message.Strings;
import java.util.List;
import java.util.Map;

/** The features that one call has read. It is immutable, and the call has read the clock only once. */
public final class FeatureResponse {
    private final Map<String, OfKind> byKind;

    record OfKind(List<String> featureNames, List<String> ids, Map<String, EntityFeatures> byId) {}

    FeatureResponse(Map<String, OfKind> byKind) {
        this.byKind = byKind;
    }

    /** Returns one entity that the request named. */
    public EntityFeatures entity(String kind, String id) {
        EntityFeatures entity = ofKind(kind).byId().get(id);
        if (entity == null) {
            throw new IllegalArgumentException("The request did not name the " + kind + " " + Strings.quote(id) + ".");
        }
        return entity;
    }

    /** Returns one element for each of the request's ids of this kind, in the same order. */
    public List<EntityFeatures> entities(String kind) {
        return ofKind(kind).ids().stream().map(id -> entity(kind, id)).toList();
    }

    /** Returns the names of the features that were read for this kind, each once, in the order of the request. */
    public List<String> featureNames(String kind) {
        return ofKind(kind).featureNames();
    }

    private OfKind ofKind(String kind) {
        OfKind found = byKind.get(kind);
        if (found == null) {
            throw new IllegalArgumentException("The request did not name the kind " + Strings.quote(kind) + ".");
        }
        return found;
    }
}
