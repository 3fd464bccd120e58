package dev.openrec.core.operator;

import dev.openrec.core.btree.SortableKeys;
import dev.openrec.core.btree.SortedState;
import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import java.util.ArrayList;
import java.util.List;

/** Keeps names sorted by a score, the highest first. Names with equal scores are in the order of their UTF-8 bytes. */
public record Ranking(SortedState state) {
    public void add(String name, double score) {
        state.put(keyOf(name, score), new byte[0]);
    }

    public void remove(String name, double score) {
        state.put(keyOf(name, score), null);
    }

    public List<String> highest(int limit) {
        List<String> names = new ArrayList<>();
        for (byte[] key = state.firstKey(); key != null && names.size() < limit; key = state.higherKey(key)) {
            names.add(SortableKeys.readText(new ByteReader(key, Long.BYTES)));
        }
        return names;
    }

    private static byte[] keyOf(String name, double score) {
        return SortableKeys.writeText(new ByteWriter().raw(SortableKeys.ofNumber(-score)), name)
                .toBytes();
    }
}
