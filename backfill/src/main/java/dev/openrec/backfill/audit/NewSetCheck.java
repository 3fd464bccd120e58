package dev.openrec.backfill.audit;

import dev.openrec.core.serving.KeyKind;
import dev.openrec.core.serving.Keys;
import dev.openrec.core.serving.NewItems;
import dev.openrec.rebuild.Scene;
import dev.openrec.stores.redis.FencedWriter;
import dev.openrec.stores.redis.Outcome;
import dev.openrec.stores.redis.RedisReader;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Holds each {@code new:} set against its scene's newest items. No one key says how new the set is, so each member that
 * is out of place is judged by its item's {@code mutation:} key. An item that a live job has changed since also excuses
 * one other: the oldest that it may have pushed out, or the next that it may have made room for.
 */
final class NewSetCheck implements Audit.Check<Scene> {
    private static final int MOST_WAITS = 10;

    private int waits;

    /** An item that is not where history puts it. A score is null where it is absent, or should be. */
    record Misplaced(
            Scene.Item item,
            long rank,
            @Nullable Double stored,
            @Nullable Double expected) {
        String id() {
            return item.mutation().identity();
        }

        String detail() {
            return Details.ofMember(id(), stored, expected);
        }
    }

    /**
     * How a stored set stands against a scene's items.
     *
     * @param newest the ids that belong in the set
     * @param unnamed the members that history does not name in this scene
     */
    record Comparison(List<Misplaced> misplaced, Set<String> newest, Set<String> unnamed) {
        /** Reads all of the scene's items. */
        static Comparison of(Scene scene, RedisReader.Members stored, NewItems rule) {
            Set<String> unnamed = new HashSet<>(stored.scores().keySet());
            Set<String> newest = new HashSet<>();
            List<Misplaced> misplaced = new ArrayList<>();
            for (long rank = 0; scene.items().hasNext(); rank++) {
                Scene.Item item = scene.items().next();
                String id = item.mutation().identity();
                boolean belongs = scene.stillHas(item) && rule.hasRoomAfter(rank);
                Double expected = belongs ? item.mutation().pubTime() : null;
                unnamed.remove(id);
                if (belongs) {
                    newest.add(id);
                }
                if (!Objects.equals(stored.scores().get(id), expected)) {
                    misplaced.add(new Misplaced(item, rank, stored.scores().get(id), expected));
                }
            }

            return new Comparison(misplaced, newest, unnamed);
        }
    }

    /** A scene's items come from the task's input, so it must be a batch of its own. */
    @Override
    public int weightOf(Scene scene) {
        return Integer.MAX_VALUE;
    }

    @Override
    public void check(List<Scene> batch, Desk desk) {
        Scene scene = batch.get(0);
        NewItems rule = desk.audit.newItems();
        String key = Keys.newItems(scene.name());
        RedisReader.Members stored = desk.reader.sets(List.of(key)).get(0);
        Comparison comparison = Comparison.of(scene, stored, rule);
        List<Misplaced> misplaced = comparison.misplaced();
        Set<String> unnamed = comparison.unnamed();
        Set<String> newer = pruneUnnamed(key, unnamed, desk);
        desk.findings.extraMembers += unnamed.size() - newer.size();
        desk.findings.prunableMembers += unnamed.size() - newer.size();
        misplaced.forEach(one -> desk.judge().profile(one.item().message(), List.of(), noting(one.id(), newer)));
        desk.flush();

        long arrivals = newer.stream().filter(stored.scores()::containsKey).count();
        long departures = misplaced.stream()
                .filter(one -> one.expected() != null && newer.contains(one.id()))
                .count();
        List<Misplaced> faults = unexcused(
                scene,
                misplaced.stream().filter(one -> !newer.contains(one.id())).toList(),
                arrivals,
                departures,
                rule);
        if (rule.isLimited() && !faults.isEmpty() && faults.stream().allMatch(one -> one.stored() == null)) {
            dropRefilled(key, faults, comparison.newest(), desk);
        }
        if (!faults.isEmpty() || stored.wrongType()) {
            desk.faultInSet(
                            Details.ofSet(
                                    KeyKind.NEW_ITEMS,
                                    key,
                                    stored,
                                    faults.stream().map(Misplaced::detail).toList()),
                            stored)
                    .accept(Outcome.WRITTEN);
            if (desk.audit.repairs()) {
                repair(scene, faults, desk);
            }
        } else if (misplaced.isEmpty() && newer.isEmpty()) {
            desk.findings.count(KeyKind.NEW_ITEMS, Verdict.MATCHING);
        } else {
            desk.countNewer(KeyKind.NEW_ITEMS, key);
        }
    }

    /** Returns those that a job has written, and that therefore stay. */
    static Set<String> pruneUnnamed(String key, Collection<String> ids, Desk desk) {
        Set<String> newer = new HashSet<>();
        ids.forEach(id -> desk.pruner().pruneNewItem(key, id, noting(id, newer)));
        desk.flush();
        return newer;
    }

    private static Consumer<Outcome> noting(String id, Set<String> newer) {
        return outcome -> {
            if (outcome == Outcome.SUPERSEDED) {
                newer.add(id);
            }
        };
    }

    /** Each arrival may have pushed one of the oldest items out, and each departure may have made room for one more. */
    static List<Misplaced> unexcused(
            Scene scene, List<Misplaced> misplaced, long arrivals, long departures, NewItems rule) {
        long room = departures;
        List<Misplaced> faults = new ArrayList<>();
        for (Misplaced one : misplaced) {
            if (one.stored() == null && !rule.hasRoomAfter(one.rank() + arrivals)) {
                continue;
            }
            boolean nextInLine = one.expected() == null
                    && scene.stillHas(one.item())
                    && Objects.equals(one.stored(), one.item().mutation().pubTime());
            if (nextInLine && room > 0) {
                room--;
            } else {
                faults.add(one);
            }
        }
        return faults;
    }

    /** A stream may take an item out in one batch and refill the set in the next, leaving no trace of why. */
    private void dropRefilled(String key, List<Misplaced> absent, Set<String> newest, Desk desk) {
        if (waits < MOST_WAITS && desk.reader.outwaitFlush(desk.audit.fence())) {
            waits++;
            Set<String> now = desk.reader.sets(List.of(key)).get(0).scores().keySet();
            long others = now.stream().filter(id -> !newest.contains(id)).count();
            absent.removeIf(
                    one -> now.contains(one.id()) || !desk.audit.newItems().hasRoomAfter(one.rank() + others));
        }
    }

    /** An item has its place only together with its own version, which a sample may not have checked. */
    private static void repair(Scene scene, List<Misplaced> faults, Desk desk) {
        FencedWriter writer = desk.repairer();
        for (Misplaced one : faults) {
            writer.profile(
                    one.item().message(),
                    scene.stillHas(one.item()) ? List.of() : List.of(scene.name()),
                    outcome -> {});
        }
        writer.flush();
        for (Misplaced one : faults) {
            if (one.expected() != null) {
                writer.addNewItem(one.item().mutation(), scene.name(), outcome -> {});
            } else if (scene.stillHas(one.item())) {
                writer.rescoreNewItem(one.item().mutation(), scene.name());
            }
        }
        writer.trimNewItems(scene.name(), desk.audit.newItems());
    }
}
