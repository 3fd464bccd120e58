package dev.openrec.cli.settings;

import dev.openrec.core.ProgressListener;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.retention.Retention;
import dev.openrec.history.folder.FeatureCatalogStore;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads the retention periods from the settings. */
public final class RetentionSettings {
    private RetentionSettings() {}

    /** Warns of a period for a custom entity that the catalog in use does not have. */
    public static Retention of(Settings settings, ProgressListener progress) {
        Map<EntityKind, Duration> snapshots = new HashMap<>(settings.get(Setting.RETENTION_ENTITIES));
        if (!snapshots.isEmpty()) {
            List<EntityKind> known =
                    new FeatureCatalogStore(settings.data()).inUse().kinds();
            snapshots.keySet().stream()
                    .filter(kind -> !known.contains(kind))
                    .sorted()
                    .forEach(kind -> progress.warn(
                            "retention.entities names " + kind + ", but the catalog in use has no such entity."));
        }
        snapshots.put(EntityKind.SESSION, settings.get(Setting.RETENTION_SESSIONS));
        snapshots.values().removeIf(Duration::isZero);
        return new Retention(
                Map.copyOf(snapshots),
                unlessOff(settings.get(Setting.RETENTION_EVENT_SETS)),
                unlessOff(settings.get(Setting.RETENTION_DISLIKES)),
                unlessOff(settings.get(Setting.RETENTION_REJECTED)));
    }

    /** Returns the assignment that gives one kind of entity a period. */
    public static String assignment(EntityKind kind, String period) {
        return kind.isBuiltIn()
                ? Setting.RETENTION_SESSIONS.key() + "=" + period
                : Setting.RETENTION_ENTITIES.key() + "=" + kind + "=" + period;
    }

    static Duration period(String key, String text) {
        return text.isEmpty() || text.equalsIgnoreCase("off")
                ? Duration.ZERO
                : ArgumentParsers.positiveDuration(key, text);
    }

    static Map<EntityKind, Duration> periodsByKind(String key, String text) {
        Map<EntityKind, Duration> periods = new HashMap<>();
        List<String> pairs = text.isEmpty() || text.equalsIgnoreCase("off") ? List.of() : List.of(text.split(",", -1));
        ArgumentParsers.pairs(key, pairs).forEach((name, period) -> {
            ArgumentParsers.require(
                    name.matches(EntityKind.NAME_PATTERN) && !new EntityKind(name).isBuiltIn(),
                    key
                            + " takes the names of custom entities, as in brand=30d. Sessions have retention.sessions, and the snapshots of users and items stay.");
            periods.put(new EntityKind(name), period(key, period));
        });
        return periods;
    }

    private static @Nullable Duration unlessOff(Duration period) {
        return period.isZero() ? null : period;
    }
}
