package dev.openrec.ingest.search;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.feature.AsOfTime;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.feature.EventProjection;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Event;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.message.Strings;
import dev.openrec.history.files.TempFolder;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.log.HistoryListing;
import dev.openrec.history.tables.HistoryLineFetcher;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lists the mutations in history that determine one entity's features.
 *
 * @param profile null if history has no profile for the entity
 * @param events the newest events, up to the requested limit
 * @param countsByStatus counts all the entity's events, regardless of the limit
 * @param lineNumbers covers the mutations of the profile and of the listed events
 */
public record EntityMutationListing(
        EntityRef entity,
        @Nullable IdentityMutationList profile,
        List<ExplainedEvent> events,
        Map<EventStatus, Long> countsByStatus,
        HistoryLineNumbers lineNumbers) {
    /** Whether an event counts towards the entity's features, and if not, why. */
    public enum EventStatus {
        COUNTS,
        /** The event's time is more than an hour ahead of the clock. */
        AHEAD,
        DELETED,
        /** The event's winning mutation names another entity. */
        MOVED;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** {@code event} is the latest upsert that names the entity, or else the latest delete that does. */
    public record ExplainedEvent(IdentityMutationList versions, Event event, EventStatus status) {}

    /** Only a custom entity needs the catalog's projection. */
    public static EntityMutationListing of(
            EntityRef entity,
            EventProjection projection,
            DataFolder data,
            HistoryListing history,
            int limit,
            Instant now,
            ProgressListener progress) {
        EntityMutationListing found =
                history.read(listed -> search(entity, projection, data, listed, limit, now, progress));
        if (found.profile == null && found.countsByStatus.isEmpty()) {
            throw notInHistory(entity, history);
        }
        return found;
    }

    static OpenrecException notInHistory(EntityRef entity, HistoryListing history) {
        return new OpenrecException("No valid mutation in " + history.folder() + " names the " + entity.kind() + " "
                + Strings.quote(entity.id()) + ". 'openrec rejected' lists what was set aside.");
    }

    private static EntityMutationListing search(
            EntityRef entity,
            EventProjection projection,
            DataFolder data,
            HistoryListing history,
            int limit,
            Instant now,
            ProgressListener progress) {
        MutationQuery query = MutationQuery.naming(entity, projection);
        Comparator<ExplainedEvent> oldestFirst = Comparator.<ExplainedEvent>comparingLong(
                        explained -> explained.event().time())
                .thenComparing(explained ->
                        explained.versions().winner().message().mutation().identity());
        PriorityQueue<ExplainedEvent> newest = new PriorityQueue<>(oldestFirst);
        Map<EventStatus, Long> countsByStatus = new EnumMap<>(EventStatus.class);
        List<IdentityMutationList> profiles = new ArrayList<>();
        try (TempFolder scratch = TempFolder.create()) {
            new MutationSearch(data, history, scratch.folder(), progress).forEachIdentity(query, versions -> {
                if (versions.winner().message().mutation().type() != EntityType.EVENT) {
                    profiles.add(versions);
                    return;
                }
                ExplainedEvent explained = new ExplainedEvent(
                        versions,
                        eventMatching(query, versions),
                        statusOf(versions.winner().message(), query, now));
                countsByStatus.merge(explained.status(), 1L, Long::sum);
                newest.add(explained);
                if (newest.size() > limit) {
                    newest.remove();
                }
            });
        }
        List<HistoryLineFetcher.LineInFile> listedPlaces = Stream.concat(
                        profiles.stream(), newest.stream().map(ExplainedEvent::versions))
                .flatMap(versions -> versions.entries().stream())
                .map(IdentityMutationList.Entry::place)
                .toList();
        return new EntityMutationListing(
                entity,
                profiles.isEmpty() ? null : profiles.get(0),
                newest.stream().sorted(oldestFirst.reversed()).toList(),
                countsByStatus,
                new HistoryLineNumbers(history.folder(), listedPlaces));
    }

    private static Event eventMatching(MutationQuery query, IdentityMutationList versions) {
        return versions.entries().stream()
                .map(IdentityMutationList.Entry::message)
                .filter(query::matches)
                .map(message -> (Mutation.OfEvent) message.mutation())
                .min(Comparator.comparing(mutation -> mutation.version().deleted()))
                .orElseThrow()
                .event();
    }

    static EventStatus statusOf(Message message, MutationQuery query, Instant now) {
        Mutation.OfEvent winner = (Mutation.OfEvent) message.mutation();
        if (winner.version().deleted()) {
            return EventStatus.DELETED;
        }
        if (!query.matches(message)) {
            return EventStatus.MOVED;
        }
        return new AsOfTime.Now(now.getEpochSecond()).counts(winner.event().time())
                ? EventStatus.COUNTS
                : EventStatus.AHEAD;
    }
}
