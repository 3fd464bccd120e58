package dev.openrec.ingest.search;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.ProgressListener;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.generation.IncrementalBaseGeneration;
import dev.openrec.history.generation.RebuildGeneration;
import dev.openrec.history.generation.RebuildGenerationStore;
import dev.openrec.history.log.HistoryListing;
import dev.openrec.history.log.IdentityBloomFilter;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/**
 * Finds every user, item or event that has a wanted mutation, together with all its other mutations. It looks them up
 * in the current generation if it can, and otherwise reads history twice. It takes no lock, and writes only to {@code
 * scratch}.
 */
record MutationSearch(DataFolder data, HistoryListing history, File scratch, ProgressListener progress) {
    /** Visits the identities in an order that does not depend on how they were found. */
    void forEachIdentity(MutationQuery query, Consumer<IdentityMutationList> sink) {
        try {
            try (MutationSorter found = new MutationSorter(history, scratch)) {
                if (lookUp(query, found)) {
                    found.forEachIdentity(query, sink);
                    return;
                }
            }
            try (MutationSorter found = new MutationSorter(history, scratch)) {
                scan(query, found);
                found.forEachIdentity(query, sink);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns false if history must be scanned instead. What it has added to the sorter is then incomplete. */
    private boolean lookUp(MutationQuery query, MutationSorter found) {
        if (query.ids() == null) {
            return false;
        }
        try {
            Optional<IncrementalBaseGeneration> base = usableGeneration();
            return base.isPresent()
                    && (query.kind().isBuiltIn()
                            || base.get()
                                    .tables()
                                    .eventLayout()
                                    .equals(query.projection().layout()))
                    && new GenerationMutationLookup(base.get(), history, query, progress).collectInto(found);
        } catch (IOException | OpenrecException unusable) {
            progress.note("Reading all of history, since the current generation is unusable: " + unusable.getMessage());
            return false;
        }
    }

    private Optional<IncrementalBaseGeneration> usableGeneration() throws IOException {
        Optional<RebuildGeneration> current = new RebuildGenerationStore(data).findCurrent();
        if (current.isEmpty()) {
            return Optional.empty();
        }
        return IncrementalBaseGeneration.of(current.get(), history)
                .filter(base -> base.manifest().hasCurrentRules()
                        && base.manifest().history().equals(history.folder().toString()));
    }

    private void scan(MutationQuery query, MutationSorter found) {
        ParallelHistoryScan scan = new ParallelHistoryScan(query.relevantAmong(history.slices()), progress);
        IdentityBloomFilter candidates = new IdentityBloomFilter(history.bytes());
        AtomicBoolean any = new AtomicBoolean();
        scan.forEachMatch(query, identity -> {
            synchronized (candidates) {
                candidates.add(identity);
            }
            any.set(true);
        });
        if (any.get()) {
            scan.collect(candidates::mightContain, found);
        }
    }
}
