package dev.openrec.rebuild.recompute;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.feature.PreferenceFacet;
import dev.openrec.core.fold.InMemoryPreferenceWeightSums;
import dev.openrec.core.fold.PreferenceWeightSums;
import dev.openrec.history.files.ExternalSort;
import dev.openrec.rebuild.spark.PeekingIterator;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sums in a map while the names are few, and through a sort on disk beyond that. */
final class SpillingWeightSums implements PreferenceWeightSums {
    private static final long MEMORY_BYTES = 8 << 20;
    private static final int ENTRY_OVERHEAD_BYTES = 150;

    private final File scratch;
    private InMemoryPreferenceWeightSums recent = new InMemoryPreferenceWeightSums();
    private long recentBytes;
    private @Nullable ExternalSort spilled;

    SpillingWeightSums(File scratch) {
        this.scratch = scratch;
    }

    @Override
    public void add(PreferenceFacet.Weight vote) {
        int namesBefore = recent.sums().size();
        recent.add(vote);
        if (recent.sums().size() > namesBefore) {
            recentBytes += ENTRY_OVERHEAD_BYTES + vote.name().length();
            if (recentBytes > MEMORY_BYTES) {
                spill();
            }
        }
    }

    @Override
    public List<PreferenceFacet.Weight> finish(int limit) {
        if (spilled == null) {
            return recent.finish(limit);
        }
        try (ExternalSort all = spill()) {
            Iterator<PreferenceFacet.Weight> byName = PeekingIterator.mapping(all.sorted(), entry -> {
                ByteReader in = new ByteReader(entry);
                return new PreferenceFacet.Weight(in.text(), in.decimal());
            });
            return PreferenceFacet.Weight.heaviest(
                    PeekingIterator.groupAdjacent(byName, PreferenceFacet.Weight::name, SpillingWeightSums::sum),
                    limit);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private ExternalSort spill() {
        try {
            if (spilled == null) {
                spilled = new ExternalSort(scratch);
            }
            for (PreferenceFacet.Weight vote : recent.sums()) {
                spilled.add(new ByteWriter()
                        .text(vote.name())
                        .decimal(vote.weight())
                        .toBytes());
            }
            recent = new InMemoryPreferenceWeightSums();
            recentBytes = 0;
            return spilled;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static PreferenceFacet.Weight sum(PeekingIterator<PreferenceFacet.Weight> votes) {
        PreferenceFacet.Weight sum = votes.next();
        while (votes.hasNext()) {
            sum = sum.plus(votes.next());
        }
        return sum;
    }
}
