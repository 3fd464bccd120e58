package dev.openrec.recall.model;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Looks up the similar items, hot items, categories and tags of one recall build. The data is a set of packed entries
 * on the heap or on disk. Unpacked entries are cached, up to a fixed size. Several threads may read at once.
 */
public final class SimilarAndHotItemLookup {
    public static final SimilarAndHotItemLookup EMPTY = new SimilarAndHotItemLookup(key -> null);

    private static final long MAX_CACHED_BYTES = 48 << 20;
    private static final int ENTRY_BYTES = 200;
    private static final int NAME_BYTES = 70;

    private final Entries entries;
    private final Map<String, List<ScoredItem>> rankings = new ConcurrentHashMap<>();
    private final Map<String, ItemCategoryAndTags> categoryAndTags = new ConcurrentHashMap<>();
    private final AtomicLong cachedBytes = new AtomicLong();

    /** The store of packed entries. */
    public interface Entries {
        byte @Nullable [] get(String key);
    }

    /** Turns the parts of a build into the entries that a model reads. */
    public record Packer(BiConsumer<String, byte[]> entries) {
        public void add(SimilarItems neighbours) {
            add(neighboursKey(neighbours.scene(), neighbours.item()), neighbours.similar());
        }

        public void addHot(String scene, List<ScoredItem> hottestFirst) {
            add(hotKey(scene), hottestFirst);
        }

        public void addCategoryAndTags(String item, ItemCategoryAndTags attributes) {
            ByteWriter out = new ByteWriter()
                    .text(attributes.category())
                    .number(attributes.tags().size());
            attributes.tags().forEach(out::text);
            entries.accept(attributesKey(item), out.toBytes());
        }

        private void add(String key, List<ScoredItem> ranking) {
            ByteWriter out = new ByteWriter(20 * ranking.size()).number(ranking.size());
            ranking.forEach(scored -> out.text(scored.item()).fixed(Double.doubleToLongBits(scored.score())));
            entries.accept(key, out.toBytes());
        }
    }

    public SimilarAndHotItemLookup(Entries entries) {
        this.entries = entries;
    }

    List<ScoredItem> neighbours(String scene, String item) {
        return ranking(neighboursKey(scene, item));
    }

    List<ScoredItem> hot(String scene) {
        return ranking(hotKey(scene));
    }

    ItemCategoryAndTags categoryAndTags(String item) {
        String key = attributesKey(item);
        ItemCategoryAndTags found = categoryAndTags.get(key);
        if (found == null) {
            byte[] packed = entries.get(key);
            ByteReader in = packed == null ? null : new ByteReader(packed);
            found = in == null
                    ? ItemCategoryAndTags.NONE
                    : new ItemCategoryAndTags(in.textOrNull(), in.list(ByteReader::text));
            reserveCacheSpace(key, packed, found.tags().size());
            categoryAndTags.put(key, found);
        }
        return found;
    }

    private List<ScoredItem> ranking(String key) {
        List<ScoredItem> found = rankings.get(key);
        if (found == null) {
            byte[] packed = entries.get(key);
            found = packed == null
                    ? List.of()
                    : new ByteReader(packed).list(in -> new ScoredItem(in.text(), Double.longBitsToDouble(in.fixed())));
            reserveCacheSpace(key, packed, found.size());
            rankings.put(key, found);
        }
        return found;
    }

    /** Empties both caches when they are full. Unlike an eviction policy, this adds no work to a cache hit. */
    private void reserveCacheSpace(String key, byte @Nullable [] packed, long names) {
        long bytes = ENTRY_BYTES + key.length() + NAME_BYTES * names + (packed == null ? 0 : packed.length);
        if (cachedBytes.addAndGet(bytes) > MAX_CACHED_BYTES) {
            cachedBytes.set(bytes);
            rankings.clear();
            categoryAndTags.clear();
        }
    }

    private static String neighboursKey(String scene, String item) {
        return "n" + item.length() + ":" + item + scene;
    }

    private static String hotKey(String scene) {
        return "h" + scene;
    }

    private static String attributesKey(String item) {
        return "l" + item;
    }
}
