package dev.openrec.stream.state;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.feature.AsOf;
import dev.openrec.core.message.Event;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.message.Version;
import dev.openrec.core.recall.Bans;
import dev.openrec.core.recall.ListRules;
import dev.openrec.core.recall.Recent;
import dev.openrec.core.recall.UserAction;
import dev.openrec.stream.records.Met;
import dev.openrec.stream.records.RecentPages;
import dev.openrec.stream.records.Space;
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
public final class RecallState {
    /** Raise it with any change to these records. */
    private static final int FORMAT = 1;

    private static final int STEP_BYTES = 300;
    private static final int MOST_ITEMS_KNOWN = 100_000;

    private final Staged store;
    private final ListRules rules;
    private final ProfileLedger profiles;
    private final BanCounts bans;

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
    public record View(Recent recent, Predicate<String> raised, Predicate<String> deleted) {}

    RecallState(Staged store, ListRules rules, ProfileLedger profiles) {
        this.store = store;
        this.rules = rules;
        this.profiles = profiles;
        this.bans = new BanCounts(store);
    }

    /** Whatever decides which records are kept. */
    static String layoutFor(ListRules rules) {
        return " recall=" + FORMAT + " " + rules.memory() + " " + new TreeSet<>(rules.excluding());
    }

    public ListRules rules() {
        return rules;
    }

    public void watchWith(Watcher next) {
        watcher = next;
    }

    /** In epoch seconds. */
    public long now() {
        return now;
    }

    void setClock(long epochSeconds) {
        now = epochSeconds;
    }

    long waitingBytes() {
        return waitingBytes;
    }

    /** How many events have been left out for the length of a name, since the last call. */
    public long takeTooLong() {
        long count = tooLong;
        tooLong = 0;
        return count;
    }

    /** With 1 if it begins to count, -1 if it ceases to, and otherwise 0: before a crash it may have been in a list. */
    void takeEvent(Event event, int sign) {
        if (!UserAction.fits(event)) {
            tooLong += sign > 0 ? 1 : 0;
            return;
        }
        String userId = requireNonNull(event.userId());
        Set<String> raised = sign == 0 ? Set.of() : Bans.raisedBy(event, rules);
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

    void takeItem(Mutation incoming, @Nullable Met met) {
        Version version = incoming.version();
        if (met == null
                ? version.deleted()
                : version.supersedes(met.version())
                        && version.deleted() != met.version().deleted()) {
            deletedItems.remove(incoming.identity());
            watcher.itemChanged(incoming.identity());
        }
    }

    /** Needed before any of the calls below. */
    public void settle() {
        Parallel.map(List.copyOf(waiting.entrySet()), user -> {
                    Draft draft = Draft.forChanging(store);
                    RecentPages pages = RecentPages.of(draft, user.getKey());
                    user.getValue().forEach(step -> pages.change(step.action(), step.sign()));
                    pages.stage(oldestNeeded());
                    return draft;
                })
                .forEach(Draft::handIn);
        waiting.clear();
        waitingBytes = 0;
    }

    /** Runs on all cores, for those of the users who have recent state. */
    public <T> List<T> map(List<String> userIds, BiFunction<String, View, Optional<T>> work) {
        return Parallel.map(
                        userIds,
                        userId -> RecentPages.find(Draft.forChanging(store), userId)
                                .flatMap(pages -> work.apply(
                                        userId,
                                        new View(
                                                Recent.at(now, pages.newestFirst(rules.latestToCount(now)), rules),
                                                bans.raisedBy(userId),
                                                this::isDeleted))))
                .stream()
                .flatMap(Optional::stream)
                .toList();
    }

    /** Once the stores know that the user has no lists. */
    public void withdrawn(String userId) {
        Draft draft = Draft.forChanging(store);
        RecentPages pages = RecentPages.of(draft, userId);
        if (pages.head().newestNamed() < oldestNeeded()) {
            pages.removeAll();
        } else {
            pages.setWithdrawn();
            pages.stage(oldestNeeded());
        }
        draft.handIn();
    }

    /** A user who has recent state. {@code overdue} is whether the passing of time has changed the lists, or ended the state. */
    public record Active(String userId, boolean overdue) {}

    /** Begins a round: each call gives the next few, and none at the end. The overdue must be published before the next round. */
    public IntFunction<List<Active>> activeUsers() {
        long countedBefore = rules.latestToCount(lastRoundAt);
        lastRoundAt = now;
        Staged.Scan scan = store.scan(Space.ACTIVE_USERS.start(), Space.ACTIVE_USERS.end());
        return limit -> scan.nextEntries(limit).stream()
                .map(entry -> {
                    RecentPages.Head head = RecentPages.Head.read(new ByteReader(requireNonNull(entry.value())));
                    return new Active(
                            Space.within(entry.key()).text(),
                            head.newestTime() > countedBefore
                                    || (head.withdrawn()
                                            ? head.newestNamed() < oldestNeeded()
                                            : rules.expiresAt(head.newestTime()) <= now));
                })
                .toList();
    }

    private long oldestNeeded() {
        return now - rules.memory().toSeconds();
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
