package dev.openrec.ingest.search;

import dev.openrec.core.ProgressListener;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.feature.Feature;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Event;
import dev.openrec.core.message.Message;
import dev.openrec.history.files.TempFolder;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.log.HistoryListing;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * One feature of one entity, computed from history, with the events that count towards it.
 *
 * @param eventCount how many events pass the feature's filter and lie in its window
 * @param eventsBeforeWindow how many events pass the filter, but are too old for the window
 * @param listsOldest whether the list starts with the oldest event, as the operator {@code first} does, or with the newest
 * @param listedEvents the events that count, up to the requested limit
 */
public record FeatureExplanation(
        EntityRef entity,
        Feature feature,
        long asOfTime,
        @Nullable Object value,
        long eventCount,
        long eventsBeforeWindow,
        boolean listsOldest,
        List<CountedEvent> listedEvents) {
    /** An event that counts, with the value of each field that the feature reads, by the field's name. */
    public record CountedEvent(Message message, Event event, Map<String, String> fields) {}

    public static FeatureExplanation of(
            EntityRef entity,
            Feature feature,
            Catalog catalog,
            DataFolder data,
            HistoryListing history,
            int limit,
            Instant now,
            ProgressListener progress) {
        MutationQuery query = MutationQuery.naming(entity, catalog.projection());
        return history.read(listed -> {
            FeatureEventCollector collector = new FeatureEventCollector(entity, feature, catalog, limit, now);
            AtomicBoolean isNamed = new AtomicBoolean();
            try (TempFolder scratch = TempFolder.create()) {
                new MutationSearch(data, listed, scratch.folder(), progress).forEachIdentity(query, versions -> {
                    Message winner = versions.winner().message();
                    isNamed.set(true);
                    if (winner.mutation().type() == EntityType.EVENT
                            && EntityMutationListing.statusOf(winner, query, now)
                                    == EntityMutationListing.EventStatus.COUNTS) {
                        collector.add(catalog.projection().apply(winner));
                    }
                });
            }
            if (!isNamed.get()) {
                throw EntityMutationListing.notInHistory(entity, listed);
            }
            return collector.finish();
        });
    }
}
