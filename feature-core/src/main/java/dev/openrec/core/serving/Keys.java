package dev.openrec.core.serving;

import dev.openrec.core.feature.Entity;
import dev.openrec.core.message.Dislikes;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Version;
import org.jspecify.annotations.Nullable;

/** The Redis keys that OpenRec's other services read. The braces are literal. */
public final class Keys {
    /** A pattern for SCAN. */
    public static final String ANY_SNAPSHOT = "feature:*";

    private Keys() {}

    public static String profile(EntityType type, String id) {
        return type + ":{" + id + "}";
    }

    /** Holds the {@link #versionText} of a user's or item's winning mutation. */
    public static String profileVersion(EntityType type, String id) {
        return "mutation:" + profile(type, id);
    }

    public static String versionText(Version version) {
        return version.occurredAt() + (version.deleted() ? ":1" : ":0");
    }

    public static String snapshot(Entity entity) {
        return "feature:" + entity.kind() + ":{" + entity.id() + "}";
    }

    public static String newItems(String scene) {
        return "new:{" + scene + "}";
    }

    /** A missing scene or action is spelled {@code null}, as readers expect. */
    static String events(String userId, @Nullable String scene, @Nullable String action) {
        return "event:{" + userId + "}:" + scene + ":" + (Dislikes.isDislike(action) ? Dislikes.ACTION : action);
    }
}
