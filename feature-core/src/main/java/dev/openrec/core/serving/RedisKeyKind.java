package dev.openrec.core.serving;

import dev.openrec.core.feature.EntityKind;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The kinds of key that openrec serves in Redis, in the order in which they are restored. Items come first, because
 * OpenRec's rec-server drops a candidate whose item is missing.
 */
public enum RedisKeyKind {
    ITEMS("items", "item:\\{.*}"),
    NEW_ITEMS("newItems", "new:\\{.*}"),
    USERS("users", "user:\\{.*}"),
    EVENT_SETS("eventSets", "event:\\{.*}:.*:.*"),
    SNAPSHOTS(
            "snapshots",
            "(feature:(user|item|session)|openrec:feature:(?!(user|item|session):)" + EntityKind.NAME_PATTERN
                    + "):\\{.*}");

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
