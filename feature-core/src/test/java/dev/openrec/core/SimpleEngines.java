package dev.openrec.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.core.custom.CustomFeatureCompiler;
import dev.openrec.core.custom.CustomFeatureDefinitions;
import dev.openrec.core.feature.AsOfTime;
import dev.openrec.core.feature.BuiltInFeatures;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.feature.Lookahead;
import dev.openrec.core.feature.PreferenceAttribute;
import dev.openrec.core.fold.BatchSnapshotAggregator;
import dev.openrec.core.fold.DistinctCounter;
import dev.openrec.core.fold.PreferenceWeightSums;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Event;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.message.RejectionException;
import dev.openrec.core.snapshot.Snapshot;
import dev.openrec.core.snapshot.TilingPolicy;
import dev.openrec.core.state.AddOrRetract;
import dev.openrec.core.state.EntityFeatureState;
import dev.openrec.core.state.MutationEffect;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Minimal in-memory versions of the batch and streaming engines, for comparing their snapshots. */
final class SimpleEngines {
    private SimpleEngines() {}

    /** Compiles valid definitions on top of the built-in catalog. */
    static Catalog withCustomFeatures(JsonNode definitions) {
        CustomFeatureCompiler compiler =
                new CustomFeatureCompiler(BuiltInFeatures.CATALOG, new CustomFeatureDefinitions(definitions));
        assertThat(compiler.mistakes()).isEmpty();
        return compiler.catalog();
    }

    static List<Mutation.OfEvent> mutations(List<String> lines) {
        return mutations(BuiltInFeatures.CATALOG, lines);
    }

    static List<Mutation.OfEvent> mutations(Catalog catalog, List<String> lines) {
        List<Mutation.OfEvent> mutations = new ArrayList<>();
        for (String line : lines) {
            try {
                mutations.add((Mutation.OfEvent) catalog.projection()
                        .apply(Message.parse(line.getBytes(UTF_8), EntityType.EVENT))
                        .mutation());
            } catch (RejectionException junk) {
                // Both engines skip invalid messages.
            }
        }
        return mutations;
    }

    /** Returns the batch engine's snapshots as sorted JSON strings. */
    static List<String> folded(List<String> lines, AsOfTime asOf) {
        return folded(BuiltInFeatures.CATALOG, lines, asOf);
    }

    static List<String> folded(Catalog catalog, List<String> lines, AsOfTime asOf) {
        Map<EntityRef, BatchSnapshotAggregator> folds = new HashMap<>();
        Map<String, Mutation.OfEvent> winners = new HashMap<>();
        for (Mutation.OfEvent mutation : mutations(catalog, lines)) {
            winners.merge(mutation.identity(), mutation, (a, b) -> b.version().supersedes(a.version()) ? b : a);
            for (EntityRef entity : EntityRef.namedBy(mutation.event())) {
                folds.computeIfAbsent(entity, e -> aggregator(catalog, e, asOf, TilingPolicy.DEFAULT));
            }
        }
        winners.values().stream()
                .filter(winner -> !winner.version().deleted())
                .map(Mutation.OfEvent::event)
                .sorted(Comparator.comparingLong(Event::time).reversed())
                .forEach(event ->
                        EntityRef.namedBy(event).forEach(e -> folds.get(e).add(event)));
        return json(folds.values().stream().map(BatchSnapshotAggregator::finish));
    }

    static List<String> streamed(List<String> lines, AsOfTime asOf) {
        return streamed(BuiltInFeatures.CATALOG, lines, asOf);
    }

    static List<String> streamed(Catalog catalog, List<String> lines, AsOfTime asOf) {
        Map<EntityRef, EntityFeatureState> states = new HashMap<>();
        Map<String, Mutation.OfEvent> ledger = new HashMap<>();
        for (Mutation.OfEvent mutation : mutations(catalog, lines)) {
            for (EntityRef entity : EntityRef.namedBy(mutation.event())) {
                states.computeIfAbsent(entity, e -> EntityFeatureState.open(catalog, e, new CountingCellStore()));
            }
            MutationEffect change = MutationEffect.of(ledger.get(mutation.identity()), mutation);
            ledger.put(mutation.identity(), change.winner());
            if (change.retracted() != null && asOf.counts(change.retracted().time())) {
                EntityRef.namedBy(change.retracted())
                        .forEach(e -> states.get(e).apply(change.retracted(), AddOrRetract.RETRACT));
            }
            if (change.added() != null && asOf.counts(change.added().time())) {
                EntityRef.namedBy(change.added()).forEach(e -> states.get(e).apply(change.added(), AddOrRetract.ADD));
            }
        }
        return json(states.values().stream().map(state -> state.snapshot(asOf, TilingPolicy.DEFAULT)));
    }

    static List<String> json(Stream<Snapshot> snapshots) {
        return snapshots
                .map(s -> new String(s.jsonWithDigest(), UTF_8))
                .sorted()
                .toList();
    }

    static BatchSnapshotAggregator aggregator(Catalog catalog, EntityRef entity, AsOfTime asOf, TilingPolicy tiling) {
        return new BatchSnapshotAggregator(
                catalog,
                entity,
                asOf,
                tiling,
                Lookahead.NONE,
                SetCounter::new,
                MapWeightSums::new,
                new CountingCellStore().pages());
    }

    private static final class MapWeightSums implements PreferenceWeightSums {
        private final Map<String, PreferenceAttribute.Weight> byName = new HashMap<>();

        @Override
        public void add(PreferenceAttribute.Weight weight) {
            byName.merge(weight.name(), weight, PreferenceAttribute.Weight::plus);
        }

        @Override
        public List<PreferenceAttribute.Weight> finish(int limit) {
            return PreferenceAttribute.Weight.heaviest(byName.values().iterator(), limit);
        }
    }

    private static final class SetCounter implements DistinctCounter {
        private final Set<String> values = new HashSet<>();

        @Override
        public void add(String value) {
            values.add(value);
        }

        @Override
        public long finish() {
            return values.size();
        }
    }
}
