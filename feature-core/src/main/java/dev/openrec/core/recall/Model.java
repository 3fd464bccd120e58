package dev.openrec.core.recall;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One build, read from packed entries that may lie on the heap or on a disk. Those in use are kept unpacked, within a
 * fixed amount of memory. Several threads may read at once.
 */
public final class Model {
    public static final Model EMPTY = new Model(key -> null);

    private static final long MOST_UNPACKED_BYTES = 48 << 20;
    private static final int ENTRY_BYTES = 200;
    private static final int NAME_BYTES = 70;

    private final Entries entries;
    private final Map<String, List<Scored>> rankings = new ConcurrentHashMap<>();
    private final Map<String, Labels> labels = new ConcurrentHashMap<>();
    private final AtomicLong unpackedBytes = new AtomicLong();

    /** Where the packed entries are. */
    public interface Entries {
        byte @Nullable [] get(String key);
    }

    /** Packs the parts of a build. */
    public record Packer(BiConsumer<String, byte[]> entries) {
        public void add(Neighbours neighbours) {
            add(neighboursKey(neighbours.scene(), neighbours.item()), neighbours.similar());
        }

        public void addHot(String scene, List<Scored> hottestFirst) {
            add(hotKey(scene), hottestFirst);
        }

        public void addLabels(String item, Labels labels) {
            ByteWriter out = new ByteWriter()
                    .text(labels.category())
                    .number(labels.tags().size());
            labels.tags().forEach(out::text);
            entries.accept(labelsKey(item), out.toBytes());
        }

        private void add(String key, List<Scored> ranking) {
            ByteWriter out = new ByteWriter(20 * ranking.size()).number(ranking.size());
            ranking.forEach(one -> out.text(one.item()).fixed(Double.doubleToLongBits(one.score())));
            entries.accept(key, out.toBytes());
        }
    }

    public Model(Entries entries) {
        this.entries = entries;
    }

    List<Scored> neighbours(String scene, String item) {
        return ranking(neighboursKey(scene, item));
    }

    List<Scored> hot(String scene) {
        return ranking(hotKey(scene));
    }

    Labels labels(String item) {
        String key = labelsKey(item);
        Labels found = labels.get(key);
        if (found == null) {
            byte[] packed = entries.get(key);
            ByteReader in = packed == null ? null : new ByteReader(packed);
            found = in == null ? Labels.NONE : new Labels(in.textOrNull(), in.list(ByteReader::text));
            makeRoomFor(key, packed, found.tags().size());
            labels.put(key, found);
        }
        return found;
    }

    private List<Scored> ranking(String key) {
        List<Scored> found = rankings.get(key);
        if (found == null) {
            byte[] packed = entries.get(key);
            found = packed == null
                    ? List.of()
                    : new ByteReader(packed).list(in -> new Scored(in.text(), Double.longBitsToDouble(in.fixed())));
            makeRoomFor(key, packed, found.size());
            rankings.put(key, found);
        }
        return found;
    }

    private void makeRoomFor(String key, byte @Nullable [] packed, long names) {
        long bytes = ENTRY_BYTES + key.length() + NAME_BYTES * names + (packed == null ? 0 : packed.length);
        if (unpackedBytes.addAndGet(bytes) > MOST_UNPACKED_BYTES) {
            unpackedBytes.set(bytes);
            rankings.clear();
            labels.clear();
        }
    }

    private static String neighboursKey(String scene, String item) {
        return "n" + item.length() + ":" + item + scene;
    }

    private static String hotKey(String scene) {
        return "h" + scene;
    }

    private static String labelsKey(String item) {
        return "l" + item;
    }
}
