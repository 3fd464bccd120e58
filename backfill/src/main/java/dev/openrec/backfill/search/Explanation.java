package dev.openrec.backfill.search;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.Progress;
import dev.openrec.core.feature.AsOf;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Event;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.message.Text;
import dev.openrec.stores.files.Location;
import dev.openrec.stores.history.History;
import dev.openrec.stores.history.HistoryFile;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * The mutations behind one entity.
 *
 * @param profile null if history has none
 * @param events the newest, up to the limit
 * @param standings counts all its events
 */
public record Explanation(
        Entity entity, @Nullable Biography profile, List<Story> events, Map<Standing, Long> standings) {
    /** What an event that has named the entity comes to. */
    public enum Standing {
        COUNTS,
        /** Over an hour ahead of the clock. */
        AHEAD,
        DELETED,
        /** Its winning mutation names another entity. */
        MOVED;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** {@code event} is the latest version that names the entity, an upsert if any does. */
    public record Story(Biography biography, Event event, Standing standing) {}

    public static Explanation of(Entity entity, Location history, int limit, Instant now, Progress progress) {
        Explanation found = History.read(history, listed -> of(entity, listed, limit, now, progress));
        if (found.profile == null && found.standings.isEmpty()) {
            throw new OpenrecException("No valid mutation in " + history + " names the " + entity.kind() + " "
                    + Text.quote(entity.id()) + ". 'openrec rejected' lists what was set aside.");
        }
        return found;
    }

    private static Explanation of(Entity entity, History history, int limit, Instant now, Progress progress) {
        Optional<EntityType> profileType = EntityType.labelled(entity.kind().toString());
        List<HistoryFile> files = history.files().stream()
                .filter(file ->
                        file.entityType() == EntityType.EVENT || profileType.equals(Optional.of(file.entityType())))
                .toList();
        Comparator<Story> oldestFirst = Comparator.<Story>comparingLong(
                        story -> story.event().time())
                .thenComparing(
                        story -> story.biography().winner().message().mutation().identity());
        PriorityQueue<Story> newest = new PriorityQueue<>(oldestFirst);
        Map<Standing, Long> standings = new EnumMap<>(Standing.class);
        List<Biography> profiles = new ArrayList<>();
        try (Scratch scratch = Scratch.create()) {
            Biography.forEach(
                    new HistoryScan(history.folder(), files, progress),
                    mutation -> names(mutation, entity),
                    scratch.folder(),
                    biography -> {
                        if (!(biography.winner().message().mutation() instanceof Mutation.OfEvent winner)) {
                            profiles.add(biography);
                            return;
                        }
                        Story story =
                                new Story(biography, eventNaming(entity, biography), standingOf(winner, entity, now));
                        standings.merge(story.standing(), 1L, Long::sum);
                        newest.add(story);
                        if (newest.size() > limit) {
                            newest.remove();
                        }
                    });
        }
        return new Explanation(
                entity,
                profiles.isEmpty() ? null : profiles.get(0),
                newest.stream().sorted(oldestFirst.reversed()).toList(),
                standings);
    }

    private static boolean names(Mutation mutation, Entity entity) {
        return entity.id()
                .equals(mutation instanceof Mutation.OfEvent of ? entity.kind().idIn(of.event()) : mutation.identity());
    }

    private static Event eventNaming(Entity entity, Biography biography) {
        return biography.entries().stream()
                .map(entry -> (Mutation.OfEvent) entry.message().mutation())
                .filter(mutation -> names(mutation, entity))
                .min(Comparator.comparing(mutation -> mutation.version().deleted()))
                .orElseThrow()
                .event();
    }

    private static Standing standingOf(Mutation.OfEvent winner, Entity entity, Instant now) {
        if (winner.version().deleted()) {
            return Standing.DELETED;
        }
        if (!names(winner, entity)) {
            return Standing.MOVED;
        }
        return new AsOf.Now(now.getEpochSecond()).counts(winner.event().time()) ? Standing.COUNTS : Standing.AHEAD;
    }
}
