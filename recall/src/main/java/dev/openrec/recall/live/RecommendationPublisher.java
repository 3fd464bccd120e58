package dev.openrec.recall.live;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.message.Event;
import dev.openrec.core.serving.RedisWrite;
import dev.openrec.history.files.VersionedJsonDocuments;
import dev.openrec.recall.model.ItemBasedRecommender;
import dev.openrec.recall.model.ItemExclusionFilter;
import dev.openrec.recall.model.RecallUserEvent;
import dev.openrec.recall.model.UserRecommendations;
import dev.openrec.recall.store.RecallKeys;
import dev.openrec.recall.store.RecommendationRowStore;
import dev.openrec.stream.listener.KafkaBacklog;
import dev.openrec.stream.listener.StreamListener;
import dev.openrec.stream.listener.StreamPlugin;
import dev.openrec.stream.metrics.StreamMetrics;
import dev.openrec.stream.runtime.IntervalTimer;
import dev.openrec.stream.runtime.StreamContext;
import dev.openrec.stream.state.ParallelTasks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The stream listener that keeps users' recommendations current in Redis and HBase. A user's lists are published soon
 * after that user's own events. Changes that can affect any user (a restart, a new build, a deleted item, the passing
 * of time) are handled by a pass over all active users, one page at a time.
 */
final class RecommendationPublisher implements StreamListener {
    /** How long a changed user waits, so that one flush serves several changes. */
    private static final Duration LINGER = Duration.ofMillis(100);

    private static final Duration EXPIRY_PASS_INTERVAL = Duration.ofMinutes(1);
    private static final int USERS_PER_BATCH = 500;

    /** If more items than this are deleted or restored between two passes, every user's lists are recomputed. */
    private static final int MAX_CHANGED_ITEMS = 10_000;

    private final StreamContext context;
    private final LiveRecallState state;
    private final RecallModelSource models;
    private final StreamPlugin.Sink redis;
    private final @Nullable RecommendationRowStore hbase;
    private final IntervalTimer sinceFirstChange;
    private final IntervalTimer sincePassBegan;
    private final IntervalTimer sinceLastPage;
    private Set<String> changedUsers = new HashSet<>();
    private Duration lastFlushTook = Duration.ZERO;
    private Duration pauseBetweenPages = Duration.ZERO;
    private boolean needsFullPass;
    private Set<String> changedItems = new HashSet<>();
    private @Nullable Pass pass;
    private boolean caughtUp;

    /** Null until publishing begins. The first pass covers every user, so no change is tracked before then. */
    private RecallModelSource.@Nullable Loaded model;

    /**
     * A scan of the active users, which removes expired lists. A full pass also recomputes every list. Any other pass
     * recomputes the lists that depend on the {@code changedItems}, which were deleted or restored.
     */
    private record Pass(
            boolean isFull, Set<String> changedItems, IntFunction<List<LiveRecallState.ActiveUser>> users) {}

    private record UserUpdate(RedisWrite.OfKeyGroup keys, RecommendationRowStore.UserRow row) {}

    RecommendationPublisher(
            StreamContext context,
            LiveRecallState state,
            RecallModelSource models,
            StreamPlugin.Sink redis,
            @Nullable RecommendationRowStore hbase) {
        this.context = context;
        this.state = state;
        this.models = models;
        this.redis = redis;
        this.hbase = hbase;
        this.sinceFirstChange = new IntervalTimer(context.clock());
        this.sincePassBegan = new IntervalTimer(context.clock());
        this.sinceLastPage = new IntervalTimer(context.clock());
    }

    @Override
    public void setClock(long epochSeconds) {
        state.setClock(epochSeconds);
    }

    @Override
    public void onEventCounted(Event event) {
        if (!RecallUserEvent.fits(event)) {
            context.metrics().add(StreamMetrics.Counter.RECALL_NAMES_TOO_LONG, 1);
        } else if (state.add(event)) {
            markUserChanged(event);
        }
    }

    @Override
    public void onEventRetracted(Event event) {
        if (RecallUserEvent.fits(event) && state.retract(event)) {
            markUserChanged(event);
        }
    }

    @Override
    public void onEventUnchanged(Event event) {
        if (RecallUserEvent.fits(event) && state.touch(event)) {
            markUserChanged(event);
        }
    }

    @Override
    public void onItemDeletedOrRestored(String itemId) {
        state.invalidateItem(itemId);
        if (model != null && !needsFullPass) {
            changedItems.add(itemId);
            needsFullPass = changedItems.size() > MAX_CHANGED_ITEMS;
        }
    }

    @Override
    public long bufferedBytes() {
        return state.bufferedBytes();
    }

    @Override
    public void beforeCommit() {
        state.applyBufferedChanges();
    }

    @Override
    public void onCaughtUp() {
        caughtUp = true;
    }

    @Override
    public void publishSome(KafkaBacklog backlog) {
        boolean noMoreInput = caughtUp && context.options().untilCaughtUp();
        if (noMoreInput) {
            models.awaitLoading(LINGER);
        }
        RecallModelSource.Loaded latest = models.latest().orElse(null);
        if (!caughtUp || latest == null) {
            return;
        }
        if (!latest.equals(model)) {
            model = latest;
            needsFullPass = true;
        }
        // While the stream is behind Kafka, flushes get at most a quarter of the time.
        boolean flushIsDue = sinceFirstChange.hasPassed(LINGER)
                && (backlog == KafkaBacklog.NONE || sinceFirstChange.hasPassed(lastFlushTook.multipliedBy(3)));
        if (noMoreInput || flushIsDue) {
            flush();
        }
        if (pass == null
                && (needsFullPass || !changedItems.isEmpty() || sincePassBegan.hasPassed(EXPIRY_PASS_INTERVAL))) {
            pass = new Pass(needsFullPass, changedItems, state.scanActiveUsers());
            needsFullPass = false;
            changedItems = new HashSet<>();
            sincePassBegan.restart();
        }
        if (pass != null && (noMoreInput || sinceLastPage.hasPassed(pauseBetweenPages))) {
            publishNextPage(pass, backlog);
        }
    }

    @Override
    public void flush() {
        if (changedUsers.isEmpty()) {
            return;
        }
        sinceFirstChange.restart();
        List<String> users = List.copyOf(changedUsers);
        changedUsers = new HashSet<>();
        state.applyBufferedChanges();
        for (int from = 0; from < users.size(); from += USERS_PER_BATCH) {
            publish(users.subList(from, Math.min(users.size(), from + USERS_PER_BATCH)), this::update);
        }
        lastFlushTook = sinceFirstChange.elapsed();
    }

    @Override
    public boolean isBusy() {
        return pass != null && pauseBetweenPages.isZero();
    }

    @Override
    public boolean isIdle() {
        return model != null
                && !models.isLoading()
                && changedUsers.isEmpty()
                && pass == null
                && !needsFullPass
                && changedItems.isEmpty();
    }

    @Override
    public void close() {
        if (hbase != null) {
            hbase.close();
        }
    }

    private void markUserChanged(Event event) {
        if (model != null) {
            if (changedUsers.isEmpty()) {
                sinceFirstChange.restart();
            }
            changedUsers.add(requireNonNull(event.userId()));
        }
    }

    /**
     * Publishes one page of users, and then pauses for three times as long as the page took, so that passes cannot slow
     * the stream much. Only a full pass skips the pause, and only while no Kafka records are waiting.
     */
    private void publishNextPage(Pass current, KafkaBacklog backlog) {
        sinceLastPage.restart();
        state.applyBufferedChanges();
        List<LiveRecallState.ActiveUser> page = current.users().apply(USERS_PER_BATCH);
        pass = page.isEmpty() ? null : current;

        List<String> due = new ArrayList<>();
        List<String> others = new ArrayList<>();
        page.forEach(user -> (user.overdue() || current.isFull() ? due : others).add(user.userId()));
        publish(due, this::update);
        if (!current.changedItems().isEmpty()) {
            publish(others, user -> updateIfAffected(user, current.changedItems()));
        }
        pauseBetweenPages = current.isFull() && backlog == KafkaBacklog.NONE
                ? Duration.ZERO
                : sinceLastPage.elapsed().multipliedBy(3);
        sinceLastPage.restart();
    }

    private void publish(List<String> users, Function<LiveRecallState.UserInput, Optional<UserUpdate>> compute) {
        List<UserUpdate> updates = ParallelTasks.map(
                        users, userId -> state.inputOf(userId).flatMap(compute))
                .stream()
                .flatMap(Optional::stream)
                .toList();
        if (updates.isEmpty()) {
            return;
        }
        long revision = redis.write(updates.stream().map(UserUpdate::keys).toList());
        if (hbase != null) {
            hbase.write(updates.stream().map(UserUpdate::row).toList(), revision);
        }
        updates.stream()
                .filter(update -> update.keys().valuesByKey().isEmpty())
                .forEach(removal -> state.markWithdrawn(removal.row().userId()));
        context.metrics().add(StreamMetrics.Counter.RECALL_USERS_WRITTEN, updates.size());
    }

    private Optional<UserUpdate> update(LiveRecallState.UserInput user) {
        return Optional.of(
                user.recent().isEmpty() ? removal(user.userId()) : serialize(recommend(user, state::isDeletedItem)));
    }

    /** The lists depend on an item's deletion only if the recommender asks whether that item is deleted. */
    private Optional<UserUpdate> updateIfAffected(LiveRecallState.UserInput user, Set<String> items) {
        if (user.recent().isEmpty()) {
            return Optional.of(removal(user.userId()));
        }
        AtomicBoolean affected = new AtomicBoolean();
        UserRecommendations lists = recommend(user, item -> {
            if (items.contains(item)) {
                affected.set(true);
            }
            return state.isDeletedItem(item);
        });
        return affected.get() ? Optional.of(serialize(lists)) : Optional.empty();
    }

    private UserRecommendations recommend(LiveRecallState.UserInput user, Predicate<String> isDeleted) {
        RecallModelSource.Loaded loaded = requireNonNull(model);
        ItemExclusionFilter exclusions = new ItemExclusionFilter(user.hasExclusion(), loaded.model());
        return new ItemBasedRecommender(state.rules(), loaded.model(), exclusions, isDeleted)
                .recommend(user.userId(), user.recent(), loaded.build());
    }

    private UserUpdate serialize(UserRecommendations lists) {
        String userId = lists.userId();
        Map<String, byte[]> jsonByKey = new LinkedHashMap<>();
        lists.scenes()
                .forEach(scene -> jsonByKey.put(
                        RecallKeys.recommendations(userId, scene),
                        VersionedJsonDocuments.write(lists.forScene(scene))));
        return new UserUpdate(
                new RedisWrite.OfKeyGroup(
                        RecallKeys.recommendationIndex(userId), jsonByKey, lists.expiresAt() - state.now()),
                new RecommendationRowStore.UserRow(userId, hbase == null ? null : VersionedJsonDocuments.write(lists)));
    }

    private static UserUpdate removal(String userId) {
        return new UserUpdate(
                new RedisWrite.OfKeyGroup(RecallKeys.recommendationIndex(userId), Map.of(), 0),
                new RecommendationRowStore.UserRow(userId, null));
    }
}
