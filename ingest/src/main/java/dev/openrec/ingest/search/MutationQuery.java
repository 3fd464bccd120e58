package dev.openrec.ingest.search;

import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.feature.EventProjection;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Event;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.history.log.HistoryFileSlice;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Says which mutations a search looks for.
 *
 * @param events tests the event of a mutation, which may be a tombstone
 * @param kind the kind of the entities in {@code ids}
 * @param ids every event that passes the test names one of these entities; null if no such list is known
 * @param profile the user or item whose own mutations are wanted too
 */
record MutationQuery(
        Predicate<Event> events,
        EntityKind kind,
        @Nullable Set<String> ids,
        @Nullable ProfileIdentity profile,
        EventProjection projection) {
    record ProfileIdentity(EntityType type, String id) {}

    /** Looks for the entity's profile, and for every event that names the entity. */
    static MutationQuery naming(EntityRef entity, EventProjection projection) {
        return new MutationQuery(
                event -> entity.id().equals(entity.kind().idIn(event)),
                entity.kind(),
                Set.of(entity.id()),
                entity.kind()
                        .profileType()
                        .map(type -> new ProfileIdentity(type, entity.id()))
                        .orElse(null),
                projection);
    }

    /** Prefers the filter's users to its items, since a user usually has fewer events than an item. */
    static MutationQuery matching(EventsToRetractFilter filter) {
        return filter.users() != null
                ? new MutationQuery(filter::matches, EntityKind.USER, filter.users(), null, EventProjection.NONE)
                : new MutationQuery(filter::matches, EntityKind.ITEM, filter.items(), null, EventProjection.NONE);
    }

    boolean matches(Message message) {
        Mutation mutation = projection.apply(message).mutation();
        return mutation instanceof Mutation.OfEvent of
                ? events.test(of.event())
                : profile != null && profile.type == mutation.type() && profile.id.equals(mutation.identity());
    }

    /** Returns the slices that can hold a match. */
    List<HistoryFileSlice> relevantAmong(List<HistoryFileSlice> slices) {
        return slices.stream()
                .filter(slice -> slice.entityType() == EntityType.EVENT
                        || (profile != null && slice.entityType() == profile.type))
                .toList();
    }
}
