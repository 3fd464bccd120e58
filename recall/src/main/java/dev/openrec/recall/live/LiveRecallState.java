package dev.openrec.recall.live;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.feature.AsOf;
import dev.openrec.core.message.Event;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.message.MutationVersion;
import dev.openrec.recall.model.RecentActions;
import dev.openrec.recall.model.RecommendationRules;
import dev.openrec.recall.model.UserAction;
import dev.openrec.recall.model.UserExclusions;
import dev.openrec.runner.state.BufferedStateStore;
import dev.openrec.runner.state.ProfileLedger;
import dev.openrec.runner.state.StateWriteBatch;
import dev.openrec.stream.state.ParallelTasks;
import dev.openrec.stream.state.PreviousWinner;
import dev.openrec.stream.state.StateKeyPrefix;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What recall keeps in the state: each active user's recent actions, and every user's bans. It holds no list and no debt to
 * the stores, since every session begins by publishing the lists of all active users.
 */
public final class LiveRecallState {
    /** Raise it with any change to these records. */
    private static final int FORMAT = 1;

    private static final int STEP_BYTES = 300;
    private static final int MOST_ITEMS_KNOWN = 100_000;

    private final BufferedStateStore store;
    private final RecommendationRules rules;
    private final ProfileLedger profiles;
    private final UserExclusionCounts bans;

    /** Whether each of the items lately asked about is. */
    private final Map<String, Boolean> deletedItems = new ConcurrentHashMap<>();

    /** By user. Each takes its own together. */
    private final Map<String, List<Step>> waiting = new HashMap<>();

    private long waitingBytes;
    private long now;
    private long lastRoundAt;
    private long tooLong;
    private Watcher watcher = new Watcher() {};

    /** Is told of whatever may change a list. */
    public interface Watcher {
        default void userChanged(String userId) {}

        /** It has been deleted, or brought back. */
        default void itemChanged(String itemId) {}
    }

    private record Step(UserAction action, int sign) {}

    /** What a user's lists are made from. */
    public record View(RecentActions recent, Predicate<String> raised, Predicate<String> deleted) {}

    public LiveRecallState(BufferedStateStore store, RecommendationRules rules, ProfileLedger profiles) {
        this.store = store;
        this.rules = rules;
        this.profiles = profiles;
        this.bans = new UserExclusionCounts(store);
    }

    /** Whatever decides which records are kept. */
    public static String layoutFor(RecommendationRules rules) {
        return " recall=" + FORMAT + " " + rules.retention() + " " + new TreeSet<>(rules.excludingActions());
    }

    public RecommendationRules rules() {
        return rules;
    }

    public void watchWith(Watcher next) {
        watcher = next;
    }

    /** In epoch seconds. */
    public long now() {
        return now;
    }

    public void setClock(long epochSeconds) {
        now = epochSeconds;
    }

    public long waitingBytes() {
        return waitingBytes;
    }

    /** How many events have been left out for the length of a name, since the last call. */
    public long takeTooLong() {
        long count = tooLong;
        tooLong = 0;
        return count;
    }

    /** With 1 if it begins to count, -1 if it ceases to, and otherwise 0: before a crash it may have been in a list. */
    public void takeEvent(Event event, int sign) {
        if (!UserAction.fits(event)) {
            tooLong += sign > 0 ? 1 : 0;
            return;
        }
        String userId = requireNonNull(event.userId());
        Set<String> raised = sign == 0 ? Set.of() : UserExclusions.causedBy(event, rules);
        bans.change(userId, raised, sign);
        boolean recent = event.time() >= oldestNeeded() && (sign != 0 || new AsOf.Now(now).counts(event.time()));
        if (recent) {
            waiting.computeIfAbsent(userId, absent -> new ArrayList<>(2)).add(new Step(UserAction.of(event), sign));
            waitingBytes += STEP_BYTES;
        }
        if (recent || !raised.isEmpty()) {
            watcher.userChanged(userId);
        }
    }

    public void takeItem(Mutation incoming, @Nullable PreviousWinner previous) {
        MutationVersion version = incoming.version();
        if (previous == null
                ? version.deleted()
                : version.supersedes(previous.version())
                        && version.deleted() != previous.version().deleted()) {
            deletedItems.remove(incoming.identity());
            watcher.itemChanged(incoming.identity());
        }
    }

    /** Needed before any of the calls below. */
    public void settle() {
        ParallelTasks.map(List.copyOf(waiting.entrySet()), user -> {
                    StateWriteBatch batch = StateWriteBatch.uncached(store);
                    RecentActionPages pages = RecentActionPages.of(batch, user.getKey());
                    user.getValue().forEach(step -> pages.change(step.action(), step.sign()));
                    pages.save(oldestNeeded());
                    return batch;
                })
                .forEach(StateWriteBatch::apply);
        waiting.clear();
        waitingBytes = 0;
    }

    /** Runs on all cores, for those of the users who have recent state. */
    public <T> List<T> map(List<String> userIds, BiFunction<String, View, Optional<T>> work) {
        return ParallelTasks.map(
                        userIds,
                        userId -> RecentActionPages.find(StateWriteBatch.uncached(store), userId)
                                .flatMap(pages -> work.apply(
                                        userId,
                                        new View(
                                                RecentActions.at(
                                                        now, pages.newestFirst(rules.latestToCount(now)), rules),
                                                bans.exclusionsOf(userId),
                                                this::isDeleted))))
                .stream()
                .flatMap(Optional::stream)
                .toList();
    }

    /** Once the stores know that the user has no lists. */
    public void withdrawn(String userId) {
        StateWriteBatch batch = StateWriteBatch.uncached(store);
        RecentActionPages pages = RecentActionPages.of(batch, userId);
        if (pages.header().newestNamed() < oldestNeeded()) {
            pages.removeAll();
        } else {
            pages.setWithdrawn();
            pages.save(oldestNeeded());
        }
        batch.apply();
    }

    /** A user who has recent state. {@code overdue} is whether the passing of time has changed the lists, or ended the state. */
    public record Active(String userId, boolean overdue) {}

    /** Begins a round: each call gives the next few, and none at the end. The overdue must be published before the next round. */
    public IntFunction<List<Active>> activeUsers() {
        long countedBefore = rules.latestToCount(lastRoundAt);
        lastRoundAt = now;
        BufferedStateStore.Scan scan =
                store.scan(StateKeyPrefix.ACTIVE_USERS.start(), StateKeyPrefix.ACTIVE_USERS.end());
        return limit -> scan.nextEntries(limit).stream()
                .map(entry -> {
                    RecentActionPages.Header head =
                            RecentActionPages.Header.read(new ByteReader(requireNonNull(entry.value())));
                    return new Active(
                            StateKeyPrefix.readerAfterPrefix(entry.key()).text(),
                            head.newestTime() > countedBefore
                                    || (head.withdrawn()
                                            ? head.newestNamed() < oldestNeeded()
                                            : rules.expiresAt(head.newestTime()) <= now));
                })
                .toList();
    }

    private long oldestNeeded() {
        return now - rules.retention().toSeconds();
    }

    private boolean isDeleted(String itemId) {
        Boolean known = deletedItems.get(itemId);
        if (known == null) {
            known = profiles.isDeletedItem(itemId);
            if (deletedItems.size() >= MOST_ITEMS_KNOWN) {
                deletedItems.clear();
            }
            deletedItems.put(itemId, known);
        }
        return known;
    }
}
