package dev.openrec.recall.build;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.codec.MutationCodec;
import dev.openrec.core.feature.AsOf;
import dev.openrec.history.log.HistoryListing;
import dev.openrec.rebuild.BatchJobContext;
import dev.openrec.rebuild.resolve.BatchJobConfig;
import dev.openrec.rebuild.spark.KeyedShuffle;
import dev.openrec.rebuild.spark.PeekingIterator;
import dev.openrec.rebuild.spark.SparkCluster;
import dev.openrec.recall.model.EvaluationReplay;
import dev.openrec.recall.model.ItemCategoryAndTags;
import dev.openrec.recall.model.RecallBuildRules;
import dev.openrec.recall.model.RecallModel;
import dev.openrec.recall.model.RecommendationRules;
import dev.openrec.recall.model.RecommendationScorecard;
import dev.openrec.recall.model.UserAction;
import dev.openrec.recall.store.RecallBuildManifest;
import java.io.Serializable;
import java.time.Clock;
import java.time.Instant;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.broadcast.Broadcast;
import org.jspecify.annotations.Nullable;

/**
 * Builds a model from what came before a time, and replays the rest against it. It stores and publishes nothing.
 *
 * @param split the first second that is replayed
 * @param until the first second that is not; null for the present
 * @param variants differ only in their windows
 */
public record RecallEvaluationJob(
        BatchJobConfig source,
        RecallBuildRules rules,
        List<RecommendationRules> variants,
        Instant split,
        @Nullable Instant until) {
    /**
     * What a run found.
     *
     * @param knownItems those before the split, of which {@code itemsWithCategory} have one
     * @param actions those that were scored, of {@code users}
     * @param variants in the order given
     */
    public record Report(
            RecallBuildManifest.Counts learnt,
            long knownItems,
            long itemsWithCategory,
            long actions,
            long users,
            List<RecommendationScorecard.Metrics> variants,
            RecommendationScorecard.Metrics popular) {}

    /** All that a task needs to replay its users. */
    private record ReplayInput(
            long split,
            List<RecommendationRules> variants,
            HashMap<String, byte[]> model,
            HashMap<String, List<String>> popular)
            implements Serializable {}

    public Report run(Clock clock, ProgressListener progress) {
        HistoryListing.list(source.history());
        return BatchJobContext.run(RecallEvaluationJob.class, source, clock, progress, this::evaluate);
    }

    private Report evaluate(BatchJobContext run) {
        RecallTrainingEvents before = RecallTrainingEvents.in(run, rules.weights(), split.getEpochSecond() - 1);
        ItemEventCounts counts = ItemEventCounts.of(before);
        if (counts.events() == 0) {
            throw nothing("before " + split + " to build from", run);
        }
        RecallModelTrainer trainer = new RecallModelTrainer(before, counts, rules);
        Map<String, ItemCategoryAndTags> labels = trainer.categoriesAndTags();
        EvaluationReplay.Scorecards cards = replay(
                run,
                new ReplayInput(split.getEpochSecond(), variants, pack(trainer, labels), counts.popular()),
                before.deleted());
        if (cards.popular().actions() == 0) {
            throw nothing("from " + split + (until == null ? " on" : " until " + until) + " to score", run);
        }
        long known = counts.items().size();
        return new Report(
                trainer.counts(),
                known,
                labels.values().stream().filter(item -> item.category() != null).count(),
                cards.popular().actions(),
                cards.users(),
                IntStream.range(0, variants.size())
                        .mapToObj(i -> cards.variant(i).metrics(known))
                        .toList(),
                cards.popular().metrics(known));
    }

    private static HashMap<String, byte[]> pack(RecallModelTrainer trainer, Map<String, ItemCategoryAndTags> labels) {
        HashMap<String, byte[]> entries = new HashMap<>();
        trainer.mapSimilarItems(items -> {
                    HashMap<String, byte[]> some = new HashMap<>();
                    items.forEachRemaining(byScene -> byScene.forEach(new RecallModel.Packer(some::put)::add));
                    return some;
                })
                .forEach(entries::putAll);
        RecallModel.Packer packer = new RecallModel.Packer(entries::put);
        trainer.hot().forEach(packer::addHot);
        labels.forEach(packer::addCategoryAndTags);
        return entries;
    }

    private EvaluationReplay.Scorecards replay(
            BatchJobContext run, ReplayInput setup, Broadcast<HashSet<String>> deleted) {
        SparkCluster cluster = run.cluster();
        Broadcast<ReplayInput> shared = cluster.context().broadcast(setup);
        long last = until != null
                ? until.getEpochSecond() - 1
                : new AsOf.Now(run.now().getEpochSecond()).lastCounted();
        JavaRDD<KeyedShuffle.Group> users = KeyedShuffle.groupAndSort(
                cluster,
                run.liveEvents().upTo(last).filter(UserAction::fits),
                (event, records) -> records.add(
                        requireNonNull(event.userId()),
                        event.time(),
                        MutationCodec.write(new ByteWriter(96), event).toBytes()));
        return cluster.runStep(
                "Replaying",
                () -> users.mapPartitions(some -> {
                            ReplayInput given = shared.value();
                            EvaluationReplay trial = new EvaluationReplay(
                                    given.split(),
                                    given.variants(),
                                    new RecallModel(given.model()::get),
                                    given.popular(),
                                    deleted.value()::contains);
                            some.forEachRemaining(user -> trial.replay(PeekingIterator.mapping(
                                    user.records(), record -> MutationCodec.readEvent(new ByteReader(record)))));
                            return List.of(trial.scorecards()).iterator();
                        })
                        .treeReduce(EvaluationReplay.Scorecards::addAll));
    }

    private OpenrecException nothing(String when, BatchJobContext run) {
        NavigableSet<LocalDate> days = run.cluster()
                .runStep("Counting each day's events", run.liveEvents()::sumsByDay)
                .navigableKeySet();
        return new OpenrecException(source.history() + " has no action of a weight above 0 " + when + ". "
                + (days.isEmpty()
                        ? "It has no live event at all."
                        : "Its events run from " + days.first() + " to " + days.last()
                                + " (UTC); choose --split among them."));
    }
}
