package dev.openrec.recall.live;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.feature.AsOfTime;
import dev.openrec.core.message.Event;
import dev.openrec.core.store.StateKeyPrefix;
import dev.openrec.recall.model.ItemExclusionFilter;
import dev.openrec.recall.model.RecallUserEvent;
import dev.openrec.recall.model.RecentActions;
import dev.openrec.recall.model.UserRecommendationSettings;
import dev.openrec.stream.listener.ListenerState;
import dev.openrec.stream.state.DurableKeyValueStore;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.Predicate;

/**
 * Recall's part of the stream's state: each active user's recent actions, and every user's exclusions. The state holds
 * no lists and no dirty keys, because every start of the stream republishes the lists of all active users.
 *
 * <p>Changes to recent actions are buffered. Call {@link #applyBufferedChanges} before reading any user.
 */
final class LiveRecallState {
    /** Raise this with any change to the stored records. */
    private static final int FORMAT = 1;

    private static final int BUFFERED_CHANGE_BYTES = 300;
    private static final int MAX_CACHED_ITEMS = 100_000;

    private final ListenerState store;
    private final UserRecommendationSettings rules;
    private final ItemExclusionEventCounts exclusions;
    private final LoadingCache<String, Boolean> isDeletedByItem;
    private final Map<String, List<Consumer<RecentActionPages>>> changesByUser = new HashMap<>();
    private long bufferedBytes;
    private long now;
    private long lastScanAt;

    /** What one user's lists are computed from. */
    record UserInput(String userId, RecentActions recent, Predicate<String> hasExclusion) {}

    /**
     * A user who has recent actions in the state.
     *
     * @param overdue whether the passing of time has changed the user's lists, or has made the user's records obsolete
     */
    record ActiveUser(String userId, boolean overdue) {}

    LiveRecallState(ListenerState store, UserRecommendationSettings rules) {
        this.store = store;
        this.rules = rules;
        this.exclusions = new ItemExclusionEventCounts(store);
        this.isDeletedByItem = Caffeine.newBuilder()
                .maximumSize(MAX_CACHED_ITEMS)
                .executor(Runnable::run)
                .build(store::isDeletedItem);
    }

    /** Describes the settings that decide which records are kept. */
    static String layoutFor(UserRecommendationSettings rules) {
        return " recall=" + FORMAT + " " + rules.retention() + " " + new TreeSet<>(rules.excludingActions());
    }

    UserRecommendationSettings rules() {
        return rules;
    }

    /** In epoch seconds. */
    long now() {
        return now;
    }

    void setClock(long epochSeconds) {
        now = epochSeconds;
    }

    long bufferedBytes() {
        return bufferedBytes;
    }

    /**
     * Adds an event that {@linkplain RecallUserEvent#fits fits}, and returns whether its user's lists may have changed.
     */
    boolean add(Event event) {
        Set<String> names = ItemExclusionFilter.causedBy(event, rules);
        exclusions.add(requireNonNull(event.userId()), names);
        return bufferIfRecent(event, RecentActionPages::add) || !names.isEmpty();
    }

    /** Undoes {@link #add}, and returns whether the user's lists may have changed. */
    boolean retract(Event event) {
        Set<String> names = ItemExclusionFilter.causedBy(event, rules);
        exclusions.remove(requireNonNull(event.userId()), names);
        return bufferIfRecent(event, RecentActionPages::remove) || !names.isEmpty();
    }

    /**
     * Keeps the event's user active without counting the event: a list published before a crash may still include it.
     * Returns whether the user's lists must be published again.
     */
    boolean touch(Event event) {
        return new AsOfTime.Now(now).counts(event.time()) && bufferIfRecent(event, RecentActionPages::touch);
    }

    /** Any thread may call this while the state is not being changed. */
    boolean isDeletedItem(String itemId) {
        return isDeletedByItem.get(itemId);
    }

    void invalidateItem(String itemId) {
        isDeletedByItem.invalidate(itemId);
    }

    void applyBufferedChanges() {
        store.updateInParallel(List.copyOf(changesByUser.entrySet()), (user, batch) -> {
            RecentActionPages pages = RecentActionPages.of(batch, user.getKey());
            user.getValue().forEach(change -> change.accept(pages));
            pages.save(oldestNeeded());
        });
        changesByUser.clear();
        bufferedBytes = 0;
    }

    /** Empty for a user who is not active. Any thread may call this while the state is not being changed. */
    Optional<UserInput> inputOf(String userId) {
        return RecentActionPages.find(store, userId)
                .map(pages -> new UserInput(
                        userId,
                        RecentActions.at(now, pages.newestFirst(rules.latestToCount(now)), rules),
                        exclusions.exclusionsOf(userId)));
    }

    /** Records that the user's lists have been removed from the stores. */
    void markWithdrawn(String userId) {
        RecentActionPages pages = RecentActionPages.of(store, userId);
        if (pages.header().newestSeen() < oldestNeeded()) {
            pages.removeAll();
        } else {
            pages.setWithdrawn();
            pages.save(oldestNeeded());
        }
    }

    /**
     * Starts a scan of the active users. Each call of the result returns up to the given number of further users, and
     * none at the end. The caller must publish the overdue users before it starts the next scan.
     */
    IntFunction<List<ActiveUser>> scanActiveUsers() {
        long countedAtLastScan = rules.latestToCount(lastScanAt);
        lastScanAt = now;
        IntFunction<List<DurableKeyValueStore.Entry>> scan = store.scanIndex();
        return limit -> scan.apply(limit).stream()
                .map(entry -> activeUser(entry, countedAtLastScan))
                .toList();
    }

    private ActiveUser activeUser(DurableKeyValueStore.Entry entry, long countedAtLastScan) {
        RecentActionPages.Header header = RecentActionPages.Header.read(new ByteReader(requireNonNull(entry.value())));
        boolean expired =
                header.withdrawn() ? header.newestSeen() < oldestNeeded() : rules.expiresAt(header.newestTime()) <= now;
        return new ActiveUser(
                StateKeyPrefix.readerAfterPrefix(entry.key()).text(),
                expired || header.newestTime() > countedAtLastScan);
    }

    private boolean bufferIfRecent(Event event, BiConsumer<RecentActionPages, RecallUserEvent> change) {
        if (event.time() < oldestNeeded()) {
            return false;
        }
        RecallUserEvent action = RecallUserEvent.of(event);
        changesByUser
                .computeIfAbsent(requireNonNull(event.userId()), absent -> new ArrayList<>(2))
                .add(pages -> change.accept(pages, action));
        bufferedBytes += BUFFERED_CHANGE_BYTES;
        return true;
    }

    private long oldestNeeded() {
        return now - rules.retention().toSeconds();
    }
}
