package dev.openrec.backfill.audit;

import dev.openrec.core.message.Mutation;
import dev.openrec.core.serving.NewItemsRule;
import dev.openrec.core.serving.RedisKeyKind;
import dev.openrec.core.serving.RedisKeys;
import dev.openrec.core.serving.RedisWrite;
import dev.openrec.core.time.Sleep;
import dev.openrec.rebuild.recompute.SceneItems;
import dev.openrec.serving.redis.RedisReader;
import dev.openrec.serving.redis.RedisWriter;
import dev.openrec.serving.redis.WriteOutcome;
import java.time.Duration;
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
final class NewItemsSetCheck implements AuditTaskConfig.KeyCheck<SceneItems> {
    private static final int MAX_WAITS = 10;

    private int waits;

    /** An item that is not where history puts it. A score is null where it is absent, or should be. */
    record MisplacedItem(
            SceneItems.Item item,
            long rank,
            @Nullable Double stored,
            @Nullable Double expected) {
        String id() {
            return item.mutation().identity();
        }

        String detail() {
            return MismatchDescriptions.ofMember(id(), stored, expected);
        }
    }

    /**
     * How a stored set stands against a scene's items.
     *
     * @param newest the ids that belong in the set
     * @param unnamed the members that history does not name in this scene
     */
    record Comparison(List<MisplacedItem> misplaced, Set<String> newest, Set<String> unnamed) {
        /** Reads all of the scene's items. */
        static Comparison of(SceneItems scene, RedisReader.SortedSetValue stored, NewItemsRule rule) {
            Set<String> unnamed = new HashSet<>(stored.scores().keySet());
            Set<String> newest = new HashSet<>();
            List<MisplacedItem> misplaced = new ArrayList<>();
            for (long rank = 0; scene.items().hasNext(); rank++) {
                SceneItems.Item item = scene.items().next();
                String id = item.mutation().identity();
                boolean belongs = scene.stillHas(item) && rule.hasRoomAfter(rank);
                Double expected = belongs ? item.mutation().pubTime() : null;
                unnamed.remove(id);
                if (belongs) {
                    newest.add(id);
                }
                if (!Objects.equals(stored.scores().get(id), expected)) {
                    misplaced.add(new MisplacedItem(item, rank, stored.scores().get(id), expected));
                }
            }

            return new Comparison(misplaced, newest, unnamed);
        }
    }

    /** A scene's items come from the task's input, so it must be a batch of its own. */
    @Override
    public int weightOf(SceneItems scene) {
        return Integer.MAX_VALUE;
    }

    @Override
    public void check(List<SceneItems> batch, AuditTaskContext context) {
        SceneItems scene = batch.get(0);
        NewItemsRule rule = context.config.newItems();
        String key = RedisKeys.newItems(scene.name());
        RedisReader.SortedSetValue stored =
                context.reader.readSortedSets(List.of(key)).get(0);
        Comparison comparison = Comparison.of(scene, stored, rule);
        List<MisplacedItem> misplaced = comparison.misplaced();
        Set<String> unnamed = comparison.unnamed();
        Set<String> newer = pruneUnnamed(key, unnamed, context);
        context.findings.extraMembers += unnamed.size() - newer.size();
        context.findings.prunableMembers += unnamed.size() - newer.size();
        misplaced.forEach(one -> context.dryRunWriter()
                .write(RedisWrite.OfProfile.of(one.item().message(), List.of()), collectIfSuperseded(one.id(), newer)));
        context.flush();

        long arrivals = newer.stream().filter(stored.scores()::containsKey).count();
        long departures = misplaced.stream()
                .filter(one -> one.expected() != null && newer.contains(one.id()))
                .count();
        List<MisplacedItem> faults = unexplained(
                scene,
                misplaced.stream().filter(one -> !newer.contains(one.id())).toList(),
                arrivals,
                departures,
                rule);
        if (rule.isLimited() && !faults.isEmpty() && faults.stream().allMatch(one -> one.stored() == null)) {
            dropRefilled(key, faults, comparison.newest(), context);
        }
        if (!faults.isEmpty() || stored.wrongType()) {
            context.onSetRepairOutcome(
                            MismatchDescriptions.ofSet(
                                    RedisKeyKind.NEW_ITEMS,
                                    key,
                                    stored,
                                    faults.stream().map(MisplacedItem::detail).toList()),
                            stored)
                    .accept(WriteOutcome.WRITTEN);
            if (context.config.repairs()) {
                repair(scene, faults, context);
            }
        } else if (misplaced.isEmpty() && newer.isEmpty()) {
            context.findings.count(RedisKeyKind.NEW_ITEMS, KeyVerdict.MATCHING);
        } else {
            context.countNewer(RedisKeyKind.NEW_ITEMS, key);
        }
    }

    /** Returns those that a job has written, and that therefore stay. */
    static Set<String> pruneUnnamed(String key, Collection<String> ids, AuditTaskContext context) {
        Set<String> newer = new HashSet<>();
        ids.forEach(id -> context.pruneWriter().pruneNewItem(key, id, collectIfSuperseded(id, newer)));
        context.flush();
        return newer;
    }

    private static Consumer<WriteOutcome> collectIfSuperseded(String id, Set<String> newer) {
        return outcome -> {
            if (outcome == WriteOutcome.SUPERSEDED) {
                newer.add(id);
            }
        };
    }

    /** Each arrival may have pushed one of the oldest items out, and each departure may have made room for one more. */
    static List<MisplacedItem> unexplained(
            SceneItems scene, List<MisplacedItem> misplaced, long arrivals, long departures, NewItemsRule rule) {
        long room = departures;
        List<MisplacedItem> faults = new ArrayList<>();
        for (MisplacedItem one : misplaced) {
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
    private void dropRefilled(String key, List<MisplacedItem> absent, Set<String> newest, AuditTaskContext context) {
        if (waits < MAX_WAITS
                && context.reader.streamRevision() > context.config.fence().revision()) {
            Sleep.sleep(Duration.ofSeconds(1), "the stream's flush");
            waits++;
            Set<String> now =
                    context.reader.readSortedSets(List.of(key)).get(0).scores().keySet();
            long others = now.stream().filter(id -> !newest.contains(id)).count();
            absent.removeIf(
                    one -> now.contains(one.id()) || !context.config.newItems().hasRoomAfter(one.rank() + others));
        }
    }

    /** An item has its place only together with its own version, which a sample may not have checked. */
    private static void repair(SceneItems scene, List<MisplacedItem> faults, AuditTaskContext context) {
        RedisWriter writer = context.repairWriter();
        for (MisplacedItem one : faults) {
            writer.write(
                    RedisWrite.OfProfile.of(
                            one.item().message(), scene.stillHas(one.item()) ? List.of() : List.of(scene.name())),
                    outcome -> {});
        }
        writer.flush();
        for (MisplacedItem one : faults) {
            Mutation.OfProfile item = one.item().mutation();
            writer.placeNewItem(
                    new RedisWrite.OfNewItem(item, scene.name()),
                    context.config.newItems().placementOf(item, scene.name(), one.rank()),
                    outcome -> {});
        }
        writer.trimNewItems(scene.name(), context.config.newItems());
    }
}
