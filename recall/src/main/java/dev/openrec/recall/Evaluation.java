package dev.openrec.recall;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.Progress;
import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.codec.MutationCodec;
import dev.openrec.core.feature.AsOf;
import dev.openrec.core.recall.BuildRules;
import dev.openrec.core.recall.Labels;
import dev.openrec.core.recall.ListRules;
import dev.openrec.core.recall.Model;
import dev.openrec.core.recall.Scorecard;
import dev.openrec.core.recall.Trial;
import dev.openrec.core.recall.UserAction;
import dev.openrec.rebuild.BatchRun;
import dev.openrec.rebuild.Cluster;
import dev.openrec.rebuild.Cursor;
import dev.openrec.rebuild.Groups;
import dev.openrec.rebuild.Source;
import dev.openrec.stores.history.History;
import dev.openrec.stores.recall.BuildManifest;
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
public record Evaluation(
        Source source,
        BuildRules rules,
        List<ListRules> variants,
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
            BuildManifest.Counts learnt,
            long knownItems,
            long itemsWithCategory,
            long actions,
            long users,
            List<Scorecard.Metrics> variants,
            Scorecard.Metrics popular) {}

    /** All that a task needs to replay its users. */
    private record Setup(
            long split, List<ListRules> variants, HashMap<String, byte[]> model, HashMap<String, List<String>> popular)
            implements Serializable {}

    public Report run(Clock clock, Progress progress) {
        History.list(source.history());
        return BatchRun.run(Evaluation.class, source, clock, progress, this::evaluate);
    }

    private Report evaluate(BatchRun run) {
        Interest before = Interest.in(run, rules.weights(), split.getEpochSecond() - 1);
        Census census = Census.of(before);
        if (census.events() == 0) {
            throw nothing("before " + split + " to build from", run);
        }
        Learning learning = new Learning(before, census, rules);
        Map<String, Labels> labels = learning.labels();
        Trial.Cards cards = replay(
                run,
                new Setup(split.getEpochSecond(), variants, pack(learning, labels), census.popular()),
                before.deleted());
        if (cards.popular().actions() == 0) {
            throw nothing("from " + split + (until == null ? " on" : " until " + until) + " to score", run);
        }
        long known = census.items().size();
        return new Report(
                learning.counts(),
                known,
                labels.values().stream().filter(item -> item.category() != null).count(),
                cards.popular().actions(),
                cards.users(),
                IntStream.range(0, variants.size())
                        .mapToObj(i -> cards.variant(i).metrics(known))
                        .toList(),
                cards.popular().metrics(known));
    }

    private static HashMap<String, byte[]> pack(Learning learning, Map<String, Labels> labels) {
        HashMap<String, byte[]> entries = new HashMap<>();
        learning.eachPartition(items -> {
                    HashMap<String, byte[]> some = new HashMap<>();
                    items.forEachRemaining(byScene -> byScene.forEach(new Model.Packer(some::put)::add));
                    return some;
                })
                .forEach(entries::putAll);
        Model.Packer packer = new Model.Packer(entries::put);
        learning.hot().forEach(packer::addHot);
        labels.forEach(packer::addLabels);
        return entries;
    }

    private Trial.Cards replay(BatchRun run, Setup setup, Broadcast<HashSet<String>> deleted) {
        Cluster cluster = run.cluster();
        Broadcast<Setup> shared = cluster.context().broadcast(setup);
        long last = until != null
                ? until.getEpochSecond() - 1
                : new AsOf.Now(run.now().getEpochSecond()).lastCounted();
        JavaRDD<Groups.Group> users = Groups.of(
                cluster,
                run.liveEvents().upTo(last).filter(UserAction::fits),
                (event, records) -> records.add(
                        requireNonNull(event.userId()),
                        event.time(),
                        MutationCodec.write(new ByteWriter(96), event).toBytes()));
        return cluster.step(
                "Replaying",
                () -> users.mapPartitions(some -> {
                            Setup given = shared.value();
                            Trial trial = new Trial(
                                    given.split(),
                                    given.variants(),
                                    new Model(given.model()::get),
                                    given.popular(),
                                    deleted.value()::contains);
                            some.forEachRemaining(user -> trial.replay(Cursor.mapping(
                                    user.records(), record -> MutationCodec.readEvent(new ByteReader(record)))));
                            return List.of(trial.cards()).iterator();
                        })
                        .treeReduce(Trial.Cards::addAll));
    }

    private OpenrecException nothing(String when, BatchRun run) {
        NavigableSet<LocalDate> days = run.cluster()
                .step("Counting each day's events", run.liveEvents()::sumsByDay)
                .navigableKeySet();
        return new OpenrecException(source.history() + " has no action of a weight above 0 " + when + ". "
                + (days.isEmpty()
                        ? "It has no live event at all."
                        : "Its events run from " + days.first() + " to " + days.last()
                                + " (UTC); choose --split among them."));
    }
}
