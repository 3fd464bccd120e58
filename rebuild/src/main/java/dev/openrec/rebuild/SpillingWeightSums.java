package dev.openrec.rebuild;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.feature.Facet;
import dev.openrec.core.fold.MemoryWeightSums;
import dev.openrec.core.fold.WeightSums;
import dev.openrec.stores.files.ExternalSort;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sums in a map while the names are few, and through a sort on disk beyond that. */
final class SpillingWeightSums implements WeightSums {
    private static final long MEMORY_BYTES = 8 << 20;
    private static final int ENTRY_OVERHEAD_BYTES = 150;

    private final File scratch;
    private MemoryWeightSums recent = new MemoryWeightSums();
    private long recentBytes;
    private @Nullable ExternalSort spilled;

    SpillingWeightSums(File scratch) {
        this.scratch = scratch;
    }

    @Override
    public void add(Facet.Vote vote) {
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
    public List<Facet.Vote> finish(int limit) {
        if (spilled == null) {
            return recent.finish(limit);
        }
        try (ExternalSort all = spill()) {
            Iterator<Facet.Vote> byName = Cursor.mapping(all.sorted(), entry -> {
                ByteReader in = new ByteReader(entry);
                return new Facet.Vote(in.text(), in.decimal());
            });
            return Facet.Vote.heaviest(Cursor.runs(byName, Facet.Vote::name, SpillingWeightSums::sum), limit);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private ExternalSort spill() {
        try {
            if (spilled == null) {
                spilled = new ExternalSort(scratch);
            }
            for (Facet.Vote vote : recent.sums()) {
                spilled.add(new ByteWriter()
                        .text(vote.name())
                        .decimal(vote.weight())
                        .toBytes());
            }
            recent = new MemoryWeightSums();
            recentBytes = 0;
            return spilled;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Facet.Vote sum(Cursor<Facet.Vote> votes) {
        Facet.Vote sum = votes.next();
        while (votes.hasNext()) {
            sum = sum.plus(votes.next());
        }
        return sum;
    }
}
