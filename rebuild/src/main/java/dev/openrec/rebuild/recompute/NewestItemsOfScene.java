package dev.openrec.rebuild.recompute;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.store.SceneItemSortKeys;
import dev.openrec.core.store.StateKeyPrefix;
import dev.openrec.history.files.PeekingIterator;
import dev.openrec.history.sorted.SortedEntry;
import dev.openrec.history.tables.BucketHash;
import dev.openrec.history.tables.LedgerRecord;
import dev.openrec.history.task.ShuffleWriter;
import java.io.IOException;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.function.Predicate;

/**
 * The items that have ever been in one scene: first those still in it, newest first, and then those that left.
 *
 * @param items each item's winning mutation, which may name a different scene
 */
public record NewestItemsOfScene(String name, Iterator<LedgerRecord> items) {
    /** Sends an item to the bucket of each wanted scene that the profile names. */
    static void send(ResolvedProfile item, Predicate<String> wanted, ShuffleWriter out) throws IOException {
        Map<String, byte[]> sortKeys = new HashMap<>();
        item.formerScenes()
                .forEach(
                        scene -> sortKeys.put(scene, SceneItemSortKeys.of(scene).end()));
        if (item.isFirstPart()) {
            SceneItemSortKeys.sortKeyOf(item.mutation())
                    .ifPresent(key -> sortKeys.put(item.mutation().scene(), key));
        }
        sortKeys.keySet().removeIf(wanted.negate());
        if (sortKeys.isEmpty()) {
            return;
        }
        byte[] value = new ByteWriter()
                .text(item.mutation().identity())
                .sized(item.record().toBytes())
                .toBytes();
        for (Map.Entry<String, byte[]> scene : sortKeys.entrySet()) {
            out.add(BucketHash.bucketOf(BucketHash.of(scene.getKey()), out.buckets()), scene.getValue(), value);
        }
    }

    /** Groups the sorted entries that {@link #send} has sent. */
    static Iterator<NewestItemsOfScene> group(Iterator<SortedEntry> sorted) {
        return PeekingIterator.groupAdjacent(
                sorted,
                NewestItemsOfScene::sceneOf,
                items -> new NewestItemsOfScene(
                        sceneOf(items.peek()), PeekingIterator.mapping(items, NewestItemsOfScene::itemOf)));
    }

    private static String sceneOf(SortedEntry entry) {
        return StateKeyPrefix.readerAfterPrefix(entry.key()).text();
    }

    private static LedgerRecord itemOf(SortedEntry entry) {
        ByteReader in = new ByteReader(entry.presentValue());
        String id = in.text();
        return LedgerRecord.read(requireNonNull(in.sized()), EntityType.ITEM, id);
    }
}
