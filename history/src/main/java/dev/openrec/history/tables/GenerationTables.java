package dev.openrec.history.tables;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import dev.openrec.core.feature.AsOfTime;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.store.StateStore;
import dev.openrec.history.sorted.SortedFile;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The tables that are computed from one listing of history. Later generations share the files that did not change.
 *
 * @param rules the {@link #RULES} that the tables were made by
 * @param eventLayout the {@linkplain EventProjection#layout layout} of the projection that the events have
 * @param stateLayout see {@link #stateLayoutFor}; empty if the tables have no entity state
 * @param countedUpTo the state counts the live events up to this epoch second. Later ones are only in the event sets.
 */
public record GenerationTables(
        int rules,
        @JsonSetter(nulls = Nulls.AS_EMPTY) String eventLayout,
        String stateLayout,
        long countedUpTo,
        LedgerCounts counts,
        SourceFileTable sources,
        List<GenerationBucket> buckets)
        implements Serializable {
    /** Raise this with any change to which messages are valid, which mutation wins, or what the ledger stores. */
    public static final int RULES = 5;

    public static GenerationTables empty(int buckets) {
        return new GenerationTables(
                RULES,
                "",
                "",
                0,
                LedgerCounts.NONE,
                SourceFileTable.EMPTY,
                IntStream.range(0, buckets).mapToObj(GenerationBucket::empty).toList());
    }

    /** Describes the state records that this catalog needs. */
    public static String stateLayoutFor(Catalog catalog) {
        return StateStore.FORMAT + " " + catalog.stateLayout();
    }

    /** Whether new events may be added with this catalog. If not, the tables must be made again from history. */
    public boolean hasEventsFor(Catalog catalog) {
        return eventLayout.equals(catalog.projection().layout());
    }

    /** Whether the state has what this catalog needs, and counts no event that would not count at this time. */
    public boolean hasStateFor(Catalog catalog, AsOfTime asOf) {
        return stateLayout.equals(stateLayoutFor(catalog))
                && asOf.counts(statistics().newestCountedEvent());
    }

    /** Replaces the buckets that have these buckets' numbers. */
    public GenerationTables withBuckets(List<GenerationBucket> updated) {
        List<GenerationBucket> all = new ArrayList<>(buckets);
        updated.forEach(bucket -> all.set(bucket.number(), bucket));
        return new GenerationTables(rules, eventLayout, stateLayout, countedUpTo, counts, sources, all);
    }

    public GenerationTables withCounts(LedgerCounts changed) {
        return new GenerationTables(rules, eventLayout, stateLayout, countedUpTo, changed, sources, buckets);
    }

    public GenerationTables withSources(SourceFileTable changed) {
        return new GenerationTables(rules, eventLayout, stateLayout, countedUpTo, counts, changed, buckets);
    }

    public EntityStatistics statistics() {
        return buckets.stream().map(GenerationBucket::statistics).reduce(EntityStatistics.NONE, EntityStatistics::plus);
    }

    public GenerationBucket bucketOf(EntityRef entity) {
        return buckets.get(BucketHash.bucketOf(BucketHash.of(entity), buckets.size()));
    }

    public GenerationBucket bucketOfIdentity(String identity) {
        return buckets.get(BucketHash.bucketOf(BucketHash.of(identity), buckets.size()));
    }

    public Stream<SortedFile> files() {
        return Stream.concat(sources.table().files().stream(), buckets.stream().flatMap(GenerationBucket::files));
    }
}
