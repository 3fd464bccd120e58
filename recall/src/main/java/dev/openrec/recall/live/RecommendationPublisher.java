package dev.openrec.recall.live;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.serving.RedisWrite;
import dev.openrec.history.files.StoredJson;
import dev.openrec.recall.model.ItemBasedRecommender;
import dev.openrec.recall.model.UserExclusions;
import dev.openrec.recall.model.UserRecommendations;
import dev.openrec.recall.store.RecommendationTable;
import dev.openrec.runner.publish.LightBatchWriter;
import dev.openrec.stream.listener.StreamListener;
import dev.openrec.stream.metrics.StreamMetrics;
import dev.openrec.stream.runtime.IntervalTimer;
import dev.openrec.stream.runtime.StreamContext;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Publishes a user's lists soon after the user's own events. What bears on everyone is seen to in rounds, a few users at a
 * time: the start of a session, a new build, a deleted item, and the passing of time.
 */
public final class RecommendationPublisher implements StreamListener, LiveRecallState.Watcher {
    private static final Duration GATHERING = Duration.ofMillis(100);
    private static final Duration LOOK_FOR_EXPIRED = Duration.ofMinutes(1);
    private static final int USERS_AT_ONCE = 500;

    private final StreamContext context;
    private final LiveRecallState state;
    private final RecallModelSource models;
    private final LightBatchWriter writer;
    private final @Nullable RecommendationTable rows;
    private final IntervalTimer sinceFirstChange;
    private final IntervalTimer sinceRoundBegan;
    private final IntervalTimer sinceRoundWorked;

    private Set<String> changed = new HashSet<>();
    private Duration lastFlushTook = Duration.ZERO;
    private Duration roundRests = Duration.ZERO;
    private RecommendationRefreshScope next = new RecommendationRefreshScope();
    private @Nullable Underway underway;
    private RecallModelSource.@Nullable Loaded loaded;
    private boolean open;

    private record Underway(RecommendationRefreshScope round, IntFunction<List<LiveRecallState.Active>> users) {}

    private record Made(RedisWrite.OfLists write, RecommendationTable.UserRow row) {}

    public RecommendationPublisher(
            StreamContext context,
            LiveRecallState state,
            RecallModelSource models,
            LightBatchWriter writer,
            @Nullable RecommendationTable rows) {
        this.context = context;
        this.state = state;
        this.models = models;
        this.writer = writer;
        this.rows = rows;
        this.sinceFirstChange = new IntervalTimer(context.clock());
        this.sinceRoundBegan = new IntervalTimer(context.clock());
        this.sinceRoundWorked = new IntervalTimer(context.clock());
    }

    @Override
    public void onCaughtUp() {
        open = true;
    }

    @Override
    public void userChanged(String userId) {
        if (changed.isEmpty()) {
            sinceFirstChange.restart();
        }
        changed.add(userId);
    }

    @Override
    public void itemChanged(String itemId) {
        next.addItem(itemId);
    }

    @Override
    public void publishSome(boolean recordsWaiting) {
        context.metrics().add(StreamMetrics.Counter.RECALL_NAMES_TOO_LONG, state.takeTooLong());
        boolean onlyWorkLeft = open && context.policy().untilCaughtUp();
        if (onlyWorkLeft) {
            models.awaitLoading(GATHERING);
        }
        RecallModelSource.Loaded latest = models.latest().orElse(null);
        if (!open || latest == null) {
            return;
        }
        if (!latest.equals(loaded)) {
            loaded = latest;
            state.watchWith(this);
            next.addEveryone();
        }
        if (onlyWorkLeft
                || (sinceFirstChange.hasPassed(GATHERING)
                        && (!recordsWaiting || sinceFirstChange.hasPassed(lastFlushTook.multipliedBy(3))))) {
            flush();
        }
        if (underway == null && (next.hasReason() || sinceRoundBegan.hasPassed(LOOK_FOR_EXPIRED))) {
            underway = new Underway(next, state.activeUsers());
            next = new RecommendationRefreshScope();
            sinceRoundBegan.restart();
        }
        if (underway != null && (onlyWorkLeft || sinceRoundWorked.hasPassed(roundRests))) {
            goOnWith(underway, recordsWaiting);
        }
    }

    @Override
    public void flush() {
        if (changed.isEmpty()) {
            return;
        }
        sinceFirstChange.restart();
        List<String> users = List.copyOf(changed);
        changed = new HashSet<>();
        state.settle();
        for (int from = 0; from < users.size(); from += USERS_AT_ONCE) {
            publish(users.subList(from, Math.min(users.size(), from + USERS_AT_ONCE)), null);
        }
        lastFlushTook = sinceFirstChange.elapsed();
    }

    @Override
    public boolean isBusy() {
        return underway != null && roundRests.isZero();
    }

    @Override
    public boolean isIdle() {
        return loaded != null && !models.isLoading() && changed.isEmpty() && underway == null && !next.hasReason();
    }

    /** Items may be deleted all day long, so a round for those takes a quarter of the time, as does any while records wait. */
    private void goOnWith(Underway pass, boolean recordsWaiting) {
        sinceRoundWorked.restart();
        state.settle();
        List<LiveRecallState.Active> page = pass.users().apply(USERS_AT_ONCE);
        underway = page.isEmpty() ? null : pass;
        Map<Boolean, List<String>> byNeed = page.stream()
                .collect(Collectors.partitioningBy(
                        user -> user.overdue() || pass.round().isForEveryone(),
                        Collectors.mapping(LiveRecallState.Active::userId, Collectors.toList())));
        publish(requireNonNull(byNeed.get(true)), null);
        if (pass.round().hasReason()) {
            publish(requireNonNull(byNeed.get(false)), pass.round());
        }
        roundRests = pass.round().isForEveryone() && !recordsWaiting
                ? Duration.ZERO
                : sinceRoundWorked.elapsed().multipliedBy(3);
        sinceRoundWorked.restart();
    }

    /** With {@code onlyFor}, lists that none of its items bears on are not sent again. */
    private void publish(List<String> users, @Nullable RecommendationRefreshScope onlyFor) {
        List<Made> made = state.map(users, (userId, view) -> make(userId, view, onlyFor));
        if (made.isEmpty()) {
            return;
        }
        long revision = writer.publishLists(made.stream().map(Made::write).toList());
        if (rows != null) {
            rows.write(made.stream().map(Made::row).toList(), revision);
        }
        made.stream()
                .map(Made::write)
                .filter(write -> write.jsonByScene().isEmpty())
                .forEach(none -> state.withdrawn(none.userId()));
        context.metrics().add(StreamMetrics.Counter.RECALL_USERS_WRITTEN, made.size());
    }

    private Optional<Made> make(
            String userId, LiveRecallState.View view, @Nullable RecommendationRefreshScope onlyFor) {
        if (view.recent().isEmpty()) {
            return Optional.of(new Made(
                    new RedisWrite.OfLists(userId, Map.of(), 0), new RecommendationTable.UserRow(userId, null)));
        }
        RecallModelSource.Loaded from = requireNonNull(loaded);
        AtomicBoolean wanted = new AtomicBoolean(onlyFor == null);
        Predicate<String> deleted = item -> {
            if (onlyFor != null && onlyFor.containsItem(item)) {
                wanted.set(true);
            }
            return view.deleted().test(item);
        };
        UserRecommendations all = new ItemBasedRecommender(
                        state.rules(), from.model(), new UserExclusions(view.raised(), from.model()), deleted)
                .recommend(userId, view.recent(), from.build());
        if (!wanted.get()) {
            return Optional.empty();
        }
        Map<String, byte[]> byScene = new LinkedHashMap<>();
        all.scenes().forEach(scene -> byScene.put(scene, StoredJson.write(all.forScene(scene))));
        return Optional.of(new Made(
                new RedisWrite.OfLists(userId, byScene, all.expiresAt() - state.now()),
                new RecommendationTable.UserRow(userId, rows == null ? null : StoredJson.write(all))));
    }
}
