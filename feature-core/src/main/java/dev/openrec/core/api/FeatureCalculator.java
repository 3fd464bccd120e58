package dev.openrec.core.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.catalog.CatalogCompiler;
import dev.openrec.core.catalog.ParsedCatalogFile;
import dev.openrec.core.feature.AsOfTime;
import dev.openrec.core.feature.BuiltInFeatures;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.EpochTime;
import dev.openrec.core.message.Event;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.message.RejectionException;
import dev.openrec.core.snapshot.SnapshotForDisplay;
import dev.openrec.core.snapshot.TilingPolicy;
import dev.openrec.core.state.AddOrRetract;
import dev.openrec.core.state.EntityFeatureState;
import dev.openrec.core.state.InMemoryStateCellStore;
import dev.openrec.core.state.MutationEffect;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Computes features in memory, by the same rules as openrec's stream and batch jobs. The order of messages and any
 * repeats do not change the result. Memory grows with the number of distinct events. This class is not thread-safe.
 *
 * <pre>{@code
 * FeatureCalculator calculator = FeatureCalculator.withBuiltInFeatures();
 * messages.forEach(calculator::apply);
 * double clicks = calculator.userSnapshot("u1", Instant.now()).features().get("event_click_count");
 * }</pre>
 */
public final class FeatureCalculator {
    private final Catalog catalog;
    private final Map<String, Mutation.OfEvent> winners = new HashMap<>();
    private final Map<EntityRef, LiveEvents> entities = new HashMap<>();

    private FeatureCalculator(Catalog catalog) {
        this.catalog = catalog;
    }

    public static FeatureCalculator withBuiltInFeatures() {
        return new FeatureCalculator(BuiltInFeatures.CATALOG);
    }

    /**
     * Creates a calculator for the features that the contents of a catalog file define.
     *
     * @throws IllegalArgumentException if the catalog is malformed, or has features that openrec cannot compute
     */
    public static FeatureCalculator withCatalog(String catalogJson) {
        CatalogCompiler compiler;
        try {
            compiler = new CatalogCompiler(ParsedCatalogFile.parse(catalogJson.getBytes(UTF_8)));
        } catch (ParsedCatalogFile.MalformedException e) {
            throw new IllegalArgumentException("Cannot read the catalog: " + e.getMessage(), e);
        }
        if (!compiler.findings().isEmpty()) {
            throw new IllegalArgumentException(compiler.findings().stream()
                    .map(finding -> finding.subject() + ": " + finding.detail() + ". " + finding.remedy())
                    .collect(Collectors.joining("\n", "Cannot use the catalog:\n", "")));
        }
        return new FeatureCalculator(compiler.catalog());
    }

    /**
     * Applies the JSON of one message, which inserts, updates or deletes an event. A message without an envelope is
     * read as an event. A user or item in an envelope is validated, but affects no feature.
     *
     * @throws IllegalArgumentException if the message is invalid, in which case nothing changes
     */
    public void apply(String message) {
        if (parse(message) instanceof Mutation.OfEvent incoming) {
            MutationEffect effect = MutationEffect.of(winners.get(incoming.identity()), incoming);
            winners.put(incoming.identity(), effect.winner());
            applyToEntities(effect.retracted(), AddOrRetract.RETRACT);
            applyToEntities(effect.added(), AddOrRetract.ADD);
        }
    }

    /**
     * Returns a user's features over the live events up to and including the second of {@code asOf}, which may be
     * earlier or later than in previous calls. Without such events, every numeric feature is 0.
     *
     * @throws IllegalArgumentException if {@code asOf} is before 1970 or after the latest valid event time
     */
    public FeatureSnapshot userSnapshot(String userId, Instant asOf) {
        return snapshot(new EntityRef(EntityKind.USER, userId), asOf);
    }

    /** Like {@link #userSnapshot}, for an item. */
    public FeatureSnapshot itemSnapshot(String itemId, Instant asOf) {
        return snapshot(new EntityRef(EntityKind.ITEM, itemId), asOf);
    }

    /** Like {@link #userSnapshot}, for a session. */
    public FeatureSnapshot sessionSnapshot(String sessionId, Instant asOf) {
        return snapshot(new EntityRef(EntityKind.SESSION, sessionId), asOf);
    }

    private static Mutation parse(String message) {
        try {
            return Message.parseAny(message.getBytes(UTF_8), EntityType.EVENT).mutation();
        } catch (RejectionException e) {
            throw new IllegalArgumentException("Invalid message (" + e.reason() + "): " + e.detail(), e);
        }
    }

    private void applyToEntities(@Nullable Event event, AddOrRetract delta) {
        if (event != null) {
            for (EntityRef entity : EntityRef.namedBy(event)) {
                entities.computeIfAbsent(entity, LiveEvents::new).apply(event, delta);
            }
        }
    }

    private FeatureSnapshot snapshot(EntityRef entity, Instant asOf) {
        long second = asOf.getEpochSecond();
        if (second < 0 || second >= EpochTime.SECONDS_LIMIT) {
            throw new IllegalArgumentException("asOf is outside the range of event times: " + asOf);
        }
        LiveEvents events = entities.get(entity);
        byte[] json = (events != null ? events : new LiveEvents(entity)).snapshotAsOf(second);
        try {
            SnapshotForDisplay view = SnapshotForDisplay.parse(json);
            return new FeatureSnapshot(
                    Collections.unmodifiableMap(view.features()),
                    Collections.unmodifiableMap(view.stringFeatures()),
                    new String(json, UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** One entity's live events. Its state holds exactly the events up to the time of the previous snapshot. */
    private final class LiveEvents {
        private final NavigableMap<Long, List<Event>> bySecond = new TreeMap<>();
        private final EntityFeatureState state;
        private long countedUpTo = -1;

        LiveEvents(EntityRef entity) {
            state = EntityFeatureState.open(catalog, entity, new InMemoryStateCellStore());
        }

        void apply(Event event, AddOrRetract delta) {
            List<Event> events = bySecond.computeIfAbsent(event.time(), second -> new ArrayList<>(1));
            if (delta == AddOrRetract.ADD) {
                events.add(event);
            } else {
                events.remove(event);
            }
            if (event.time() <= countedUpTo) {
                state.apply(event, delta);
            }
        }

        byte[] snapshotAsOf(long second) {
            AddOrRetract delta = second > countedUpTo ? AddOrRetract.ADD : AddOrRetract.RETRACT;
            bySecond.subMap(Math.min(second, countedUpTo) + 1, Math.max(second, countedUpTo) + 1)
                    .values()
                    .forEach(events -> events.forEach(event -> state.apply(event, delta)));
            countedUpTo = second;
            return state.snapshot(new AsOfTime.Fixed(second), TilingPolicy.DEFAULT)
                    .json();
        }
    }
}
