package dev.openrec.stream.run;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.recall.Bans;
import dev.openrec.core.recall.Recommendations;
import dev.openrec.core.recall.Recommender;
import dev.openrec.core.serving.Write;
import dev.openrec.stores.files.StoredJson;
import dev.openrec.stores.hbase.ListRows;
import dev.openrec.stream.state.RecallState;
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
final class ListPublisher implements Lists, RecallState.Watcher {
    private static final Duration GATHERING = Duration.ofMillis(100);
    private static final Duration LOOK_FOR_EXPIRED = Duration.ofMinutes(1);
    private static final int USERS_AT_ONCE = 500;

    private final Context context;
    private final RecallState state;
    private final Models models;
    private final Outlet outlet;
    private final @Nullable ListRows rows;
    private final Timer sinceFirstChange;
    private final Timer sinceRoundBegan;
    private final Timer sinceRoundWorked;

    private Set<String> changed = new HashSet<>();
    private Duration lastFlushTook = Duration.ZERO;
    private Duration roundRests = Duration.ZERO;
    private Round next = new Round();
    private @Nullable Underway underway;
    private Models.@Nullable Loaded loaded;
    private boolean open;

    private record Underway(Round round, IntFunction<List<RecallState.Active>> users) {}

    private record Made(Write.OfLists write, ListRows.UserRow row) {}

    ListPublisher(Context context, RecallState state, Models models, Outlet outlet, @Nullable ListRows rows) {
        this.context = context;
        this.state = state;
        this.models = models;
        this.outlet = outlet;
        this.rows = rows;
        this.sinceFirstChange = new Timer(context.clock());
        this.sinceRoundBegan = new Timer(context.clock());
        this.sinceRoundWorked = new Timer(context.clock());
    }

    @Override
    public void open() {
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
        context.vitals().add(Vitals.Count.RECALL_NAMES_TOO_LONG, state.takeTooLong());
        boolean onlyWorkLeft = open && context.policy().untilCaughtUp();
        if (onlyWorkLeft) {
            models.awaitLoading(GATHERING);
        }
        Models.Loaded latest = models.latest().orElse(null);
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
            next = new Round();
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
        List<RecallState.Active> page = pass.users().apply(USERS_AT_ONCE);
        underway = page.isEmpty() ? null : pass;
        Map<Boolean, List<String>> byNeed = page.stream()
                .collect(Collectors.partitioningBy(
                        user -> user.overdue() || pass.round().isForEveryone(),
                        Collectors.mapping(RecallState.Active::userId, Collectors.toList())));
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
    private void publish(List<String> users, @Nullable Round onlyFor) {
        List<Made> made = state.map(users, (userId, view) -> make(userId, view, onlyFor));
        if (made.isEmpty()) {
            return;
        }
        long revision = outlet.publishLists(made.stream().map(Made::write).toList());
        if (rows != null) {
            rows.write(made.stream().map(Made::row).toList(), revision);
        }
        made.stream()
                .map(Made::write)
                .filter(write -> write.jsonByScene().isEmpty())
                .forEach(none -> state.withdrawn(none.userId()));
        context.vitals().add(Vitals.Count.RECALL_USERS_WRITTEN, made.size());
    }

    private Optional<Made> make(String userId, RecallState.View view, @Nullable Round onlyFor) {
        if (view.recent().isEmpty()) {
            return Optional.of(new Made(new Write.OfLists(userId, Map.of(), 0), new ListRows.UserRow(userId, null)));
        }
        Models.Loaded from = requireNonNull(loaded);
        AtomicBoolean wanted = new AtomicBoolean(onlyFor == null);
        Predicate<String> deleted = item -> {
            if (onlyFor != null && onlyFor.isAbout(item)) {
                wanted.set(true);
            }
            return view.deleted().test(item);
        };
        Recommendations all = new Recommender(
                        state.rules(), from.model(), new Bans(view.raised(), from.model()), deleted)
                .all(userId, view.recent(), from.build());
        if (!wanted.get()) {
            return Optional.empty();
        }
        Map<String, byte[]> byScene = new LinkedHashMap<>();
        all.scenes().forEach(scene -> byScene.put(scene, StoredJson.write(all.in(scene))));
        return Optional.of(new Made(
                new Write.OfLists(userId, byScene, all.expiresAt() - state.now()),
                new ListRows.UserRow(userId, rows == null ? null : StoredJson.write(all))));
    }
}
