package dev.openrec.core.serving;

import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What Redis serves, in the order that it is restored: rec-server drops a candidate that has no item. */
public enum RedisKeyKind {
    ITEMS("items", "item:\\{.*}"),
    NEW_ITEMS("newItems", "new:\\{.*}"),
    USERS("users", "user:\\{.*}"),
    EVENT_SETS("eventSets", "event:\\{.*}:.*:.*"),
    SNAPSHOTS("snapshots", "feature:(user|item|session):\\{.*}");

    private final String label;
    private final Pattern shape;

    RedisKeyKind(String label, String shape) {
        this.label = label;
        this.shape = Pattern.compile(shape, Pattern.DOTALL);
    }

    /** Empty for a key that openrec would never write. */
    public static Optional<RedisKeyKind> of(String key) {
        return Stream.of(values())
                .filter(kind -> kind.shape.matcher(key).matches())
                .findFirst();
    }

    public String label() {
        return label;
    }
}
