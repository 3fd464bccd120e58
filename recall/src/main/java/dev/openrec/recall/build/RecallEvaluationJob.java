package dev.openrec.recall.build;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.codec.MutationCodec;
import dev.openrec.core.feature.AsOfTime;
import dev.openrec.core.message.Event;
import dev.openrec.history.files.PeekingIterator;
import dev.openrec.history.log.HistoryListing;
import dev.openrec.rebuild.BatchJobContext;
import dev.openrec.rebuild.resolve.BatchJobConfig;
import dev.openrec.rebuild.spark.BatchSparkSession;
import dev.openrec.rebuild.spark.KeyedShuffle;
import dev.openrec.recall.model.EvaluationReplay;
import dev.openrec.recall.model.ItemCategoryAndTags;
import dev.openrec.recall.model.RecallBuildSettings;
import dev.openrec.recall.model.RecallUserEvent;
import dev.openrec.recall.model.RecommendationScorecard;
import dev.openrec.recall.model.SimilarAndHotItemLookup;
import dev.openrec.recall.model.UserRecommendationSettings;
import dev.openrec.recall.store.RecallBuildManifest;
import java.time.Clock;
import java.time.Instant;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.broadcast.Broadcast;
import org.jspecify.annotations.Nullable;

/**
 * The Spark job that trains a model on the events before a split time, and scores it on the later events. It stores and
 * publishes nothing.
 *
 * @param variants the rules to compare, which differ only in their windows
 * @param split the first second that is scored
 * @param until the first second that is left out; null for the present
 */
public record RecallEvaluationJob(
        BatchJobConfig source,
        RecallBuildSettings rules,
        List<UserRecommendationSettings> variants,
        Instant split,
        @Nullable Instant until) {
    /**
     * The results of an evaluation.
     *
     * @param knownItems the number of items seen before the split; {@code itemsWithCategory} of them have a category
     * @param actions the number of scored actions, which came from {@code users} users
     * @param variants the metrics of each variant, in the order given
     */
    public record Report(
            RecallBuildManifest.Counts learnt,
            long knownItems,
            long itemsWithCategory,
            long actions,
            long users,
            List<RecommendationScorecard.Metrics> variants,
            RecommendationScorecard.Metrics popular) {}

    public Report run(Clock clock, ProgressListener progress) {
        HistoryListing.list(source.history());
        return BatchJobContext.runOnSpark("evaluation", source, clock, progress, this::evaluate);
    }

    private Report evaluate(BatchJobContext run) {
        RecallModelTrainer trainer = new RecallModelTrainer(run, rules, split.getEpochSecond() - 1);
        ItemEventCounts counts = trainer.eventCounts();
        if (counts.events() == 0) {
            throw noActions("before " + split + " to build from", run);
        }

        Map<String, ItemCategoryAndTags> attributes = trainer.categoriesAndTags();
        EvaluationReplay.Scorecards scorecards = replay(run, trainer, pack(trainer, attributes));
        if (scorecards.popular().actions() == 0) {
            throw noActions("from " + split + (until == null ? " on" : " until " + until) + " to score", run);
        }
        long known = counts.items().size();
        return new Report(
                trainer.counts(),
                known,
                attributes.values().stream()
                        .filter(item -> item.category() != null)
                        .count(),
                scorecards.popular().actions(),
                scorecards.users(),
                scorecards.variants().stream()
                        .map(variant -> variant.metrics(known))
                        .toList(),
                scorecards.popular().metrics(known));
    }

    private static HashMap<String, byte[]> pack(
            RecallModelTrainer trainer, Map<String, ItemCategoryAndTags> attributes) {
        HashMap<String, byte[]> entries = new HashMap<>();
        trainer.mapSimilarItems(items -> {
                    HashMap<String, byte[]> partition = new HashMap<>();
                    items.forEachRemaining(
                            byScene -> byScene.forEach(new SimilarAndHotItemLookup.Packer(partition::put)::add));
                    return partition;
                })
                .forEach(entries::putAll);
        SimilarAndHotItemLookup.Packer packer = new SimilarAndHotItemLookup.Packer(entries::put);
        trainer.hot().forEach(packer::addHot);
        attributes.forEach(packer::addCategoryAndTags);
        return entries;
    }

    private EvaluationReplay.Scorecards replay(
            BatchJobContext run, RecallModelTrainer trainer, Map<String, byte[]> modelEntries) {
        BatchSparkSession cluster = run.cluster();
        // Tasks read these local variables, because the job itself is not serializable.
        long firstScored = split.getEpochSecond();
        List<UserRecommendationSettings> compared = variants;
        Broadcast<Map<String, byte[]>> model = cluster.context().broadcast(modelEntries);
        Broadcast<Map<String, List<String>>> popular =
                cluster.context().broadcast(trainer.eventCounts().popular());
        Broadcast<Set<String>> deleted = trainer.deletedItems();
        long last = until != null
                ? until.getEpochSecond() - 1
                : new AsOfTime.Now(run.now().getEpochSecond()).lastCounted();
        JavaRDD<KeyedShuffle.Group> users = KeyedShuffle.groupAndSort(
                cluster,
                run.ledger().liveEventsUpTo(last).filter(RecallUserEvent::fits),
                (event, records) -> records.add(
                        requireNonNull(event.userId()),
                        event.time(),
                        MutationCodec.write(new ByteWriter(96), event).toBytes()));
        JavaRDD<EvaluationReplay.Scorecards> byPartition = users.mapPartitions(partition -> {
            EvaluationReplay replay = new EvaluationReplay(
                    firstScored,
                    compared,
                    new SimilarAndHotItemLookup(model.value()::get),
                    popular.value(),
                    deleted.value()::contains);
            return List.of(replay.replay(PeekingIterator.mapping(partition, RecallEvaluationJob::eventsOf)))
                    .iterator();
        });
        return cluster.runStep("Replaying", () -> byPartition.treeReduce(EvaluationReplay.Scorecards::merge));
    }

    private static Iterator<Event> eventsOf(KeyedShuffle.Group user) {
        return PeekingIterator.mapping(user.records(), record -> MutationCodec.readEvent(new ByteReader(record)));
    }

    private OpenrecException noActions(String when, BatchJobContext run) {
        NavigableSet<LocalDate> days = run.cluster()
                .runStep("Counting each day's events", run.ledger()::eventChecksumsByDay)
                .navigableKeySet();
        return new OpenrecException(source.history() + " has no action of a weight above 0 " + when + ". "
                + (days.isEmpty()
                        ? "It has no live event at all."
                        : "Its events run from " + days.first() + " to " + days.last() + " (UTC); choose "
                                + OptionNameInMessage.SPLIT + " among them."));
    }
}
