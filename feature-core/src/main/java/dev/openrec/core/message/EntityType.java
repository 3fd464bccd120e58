package dev.openrec.core.message;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The type of a message: user, item or event. Each type has its own Kafka topic and history table. */
public enum EntityType {
    USER,
    ITEM,
    EVENT;

    public static final List<EntityType> ALL = List.of(values());

    private final String label = name().toLowerCase(Locale.ROOT);

    public static Optional<EntityType> fromLabel(@Nullable String label) {
        for (EntityType type : ALL) {
            if (type.label.equals(label)) {
                return Optional.of(type);
            }
        }
        return Optional.empty();
    }

    /** The name in envelopes, paths and keys. */
    @Override
    public String toString() {
        return label;
    }
}
