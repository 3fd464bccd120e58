package dev.openrec.backfill.audit;

import dev.openrec.backfill.audit.AuditTaskConfig.Action;
import dev.openrec.core.serving.NewItemsRule;
import dev.openrec.core.serving.NewItemsRule.Placement;
import dev.openrec.core.serving.RedisKeyKind;
import dev.openrec.core.serving.RedisKeys;
import dev.openrec.core.serving.RedisWrite;
import dev.openrec.core.time.Sleep;
import dev.openrec.history.tables.LedgerRecord;
import dev.openrec.rebuild.recompute.NewestItemsOfScene;
import dev.openrec.serving.redis.RedisReader;
import dev.openrec.serving.redis.RedisWriter;
import dev.openrec.serving.redis.WriteOutcome;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Compares each {@code new:} set with its scene's newest items. No single key shows how new a set is, so each misplaced
 * item is checked against its own version key. An item that a live job has changed also explains one other misplaced
 * item: the oldest one, which it may have pushed out, or the next in line, for which it may have made room.
 */
final class NewItemsSetCheck implements AuditTaskConfig.KeyCheck<NewestItemsOfScene> {
    private static final int MAX_WAITS = 10;

    private int waits;

    /**
     * An item whose score in the stored set, or absence from it, contradicts history. {@code stored} is null if it is
     * absent.
     */
    record MisplacedItem(
            LedgerRecord item,
            long rank,
            Placement placement,
            @Nullable Double stored) {
        String id() {
            return item.profile().identity();
        }

        /** Returns the score that the item should have; null if it should be absent. */
        @Nullable
        Double expected() {
            return placement == Placement.IN_SET ? item.profile().pubTime() : null;
        }

        String detail() {
            return MismatchDescriptions.ofMember(id(), stored, expected());
        }
    }

    /**
     * The differences between a stored set and a scene's items.
     *
     * @param newest the ids that belong in the set
     * @param unnamed the set's members that history has never placed in this scene
     */
    record Comparison(List<MisplacedItem> misplaced, Set<String> newest, Set<String> unnamed) {
        /** Consumes all of the scene's items. */
        static Comparison of(NewestItemsOfScene scene, Map<String, Double> scores, NewItemsRule rule) {
            Comparison comparison = new Comparison(new ArrayList<>(), new HashSet<>(), new HashSet<>(scores.keySet()));
            for (long rank = 0; scene.items().hasNext(); rank++) {
                LedgerRecord item = scene.items().next();
                String id = item.profile().identity();
                var candidate = new MisplacedItem(
                        item, rank, rule.placementOf(item.profile(), scene.name(), rank), scores.get(id));
                comparison.unnamed.remove(id);
                if (candidate.placement == Placement.IN_SET) {
                    comparison.newest.add(id);
                }
                if (!Objects.equals(candidate.stored, candidate.expected())) {
                    comparison.misplaced.add(candidate);
                }
            }
            return comparison;
        }
    }

    /** A scene's items are read lazily from the task's input, so each scene must be a batch of its own. */
    @Override
    public int weightOf(NewestItemsOfScene scene) {
        return Integer.MAX_VALUE;
    }

    @Override
    public void check(List<NewestItemsOfScene> batch, AuditTaskContext context) {
        NewestItemsOfScene scene = batch.get(0);
        NewItemsRule rule = context.config.newItems();
        String key = RedisKeys.newItems(scene.name());
        RedisReader.SortedSetValue stored = context.reader.readSortedSet(key);
        Comparison comparison = Comparison.of(scene, stored.scores(), rule);
        List<MisplacedItem> misplaced = comparison.misplaced();

        Set<String> newer = pruneUnnamed(key, comparison.unnamed(), context);
        long extraMembers = comparison.unnamed().size() - (long) newer.size();
        context.findings.add(AuditFindings.Counter.EXTRA_MEMBERS, extraMembers);
        context.findings.add(AuditFindings.Counter.PRUNABLE_MEMBERS, extraMembers);
        for (MisplacedItem item : misplaced) {
            RedisWrite profile = RedisWrite.OfProfile.of(item.item().profileMessage(), List.of());
            context.dryRunWriter().write(profile, collectIfSuperseded(item.id(), newer));
        }
        context.flush();

        long arrivals = newer.stream().filter(stored.scores()::containsKey).count();
        long departures = misplaced.stream()
                .filter(item -> item.expected() != null && newer.contains(item.id()))
                .count();
        List<MisplacedItem> unchanged =
                misplaced.stream().filter(item -> !newer.contains(item.id())).toList();
        List<MisplacedItem> faults = unexplained(unchanged, arrivals, departures, rule);
        if (rule.isLimited() && !faults.isEmpty() && faults.stream().allMatch(item -> item.stored() == null)) {
            dropRefilled(key, faults, comparison.newest(), context);
        }
        if (!faults.isEmpty() || stored.wrongType()) {
            List<String> details = faults.stream().map(MisplacedItem::detail).toList();
            context.beginSetRepair(MismatchDescriptions.ofSet(RedisKeyKind.NEW_ITEMS, key, stored, details), stored)
                    .accept(WriteOutcome.WRITTEN);
            if (context.config.does(Action.REPAIR)) {
                repair(scene.name(), faults, rule, context.writerFor(Action.REPAIR));
            }
        } else if (misplaced.isEmpty() && newer.isEmpty()) {
            context.findings.count(RedisKeyKind.NEW_ITEMS, KeyVerdict.MATCHING);
        } else {
            context.recordNewer(RedisKeyKind.NEW_ITEMS, key);
        }
    }

    /** Prunes the members if the task prunes. Returns those that must stay because a job has written their items. */
    static Set<String> pruneUnnamed(String key, Collection<String> ids, AuditTaskContext context) {
        Set<String> newer = new HashSet<>();
        ids.forEach(id -> context.writerFor(Action.PRUNE).pruneNewItem(key, id, collectIfSuperseded(id, newer)));
        context.flush();
        return newer;
    }

    /**
     * Returns the misplaced items that a live job's changes cannot explain. Each item that has arrived in the set may
     * have pushed out one of the oldest, and each that has departed may have made room for one more.
     */
    static List<MisplacedItem> unexplained(
            List<MisplacedItem> misplaced, long arrivals, long departures, NewItemsRule rule) {
        long room = departures;
        List<MisplacedItem> faults = new ArrayList<>();
        for (MisplacedItem item : misplaced) {
            boolean pushedOut = item.stored() == null && !rule.hasRoomAfter(item.rank() + arrivals);
            boolean nextInLine = item.placement() == Placement.BEYOND_LIMIT
                    && Objects.equals(item.stored(), item.item().profile().pubTime());
            if (nextInLine && room > 0) {
                room--;
            } else if (!pushedOut) {
                faults.add(item);
            }
        }
        return faults;
    }

    private static Consumer<WriteOutcome> collectIfSuperseded(String id, Set<String> newer) {
        return outcome -> {
            if (outcome == WriteOutcome.SUPERSEDED) {
                newer.add(id);
            }
        };
    }

    /**
     * A stream may remove an item in one batch and refill the set in the next. So if a stream is writing, this waits a
     * moment, reads the set again, and drops the absent items that are back or have been displaced.
     */
    private void dropRefilled(String key, List<MisplacedItem> absent, Set<String> newest, AuditTaskContext context) {
        if (waits < MAX_WAITS
                && context.reader.streamRevision() > context.config.fence().revision()) {
            waits++;
            Sleep.sleep(Duration.ofSeconds(1), "the stream's flush");
            Set<String> members = context.reader.readSortedSet(key).scores().keySet();
            long others = members.stream().filter(id -> !newest.contains(id)).count();
            absent.removeIf(item ->
                    members.contains(item.id()) || !context.config.newItems().hasRoomAfter(item.rank() + others));
        }
    }

    /**
     * Writes the items' profiles first: an item is added only if Redis has its version, which a sample may have
     * skipped.
     */
    private static void repair(String scene, List<MisplacedItem> faults, NewItemsRule rule, RedisWriter writer) {
        for (MisplacedItem fault : faults) {
            List<String> scenesLeft = fault.placement() == Placement.LEFT_SCENE ? List.of(scene) : List.of();
            writer.write(RedisWrite.OfProfile.of(fault.item().profileMessage(), scenesLeft), outcome -> {});
        }
        writer.flush();
        for (MisplacedItem fault : faults) {
            writer.placeNewItem(
                    new RedisWrite.OfNewItem(fault.item().profile(), scene), fault.placement(), outcome -> {});
        }
        writer.trimNewItems(scene, rule);
    }
}
