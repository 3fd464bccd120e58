package dev.openrec.stream.fake;

import dev.openrec.stream.state.KeyValues;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** The state folder, in memory. */
public final class FakeKeyValues implements KeyValues {
    private final NavigableMap<byte[], byte[]> entries = new TreeMap<>(Arrays::compareUnsigned);
    private final Faults faults;

    public FakeKeyValues(Faults faults) {
        this.faults = faults;
    }

    @Override
    public byte[] get(byte[] key) {
        return entries.get(key);
    }

    @Override
    public List<byte[]> keys(byte[] from, byte[] to, int limit) {
        return entries.subMap(from, to).keySet().stream().limit(limit).toList();
    }

    @Override
    public void commit(SortedMap<byte[], Optional<byte[]>> changes) {
        faults.at("before state");
        changes.forEach(
                (key, value) -> value.ifPresentOrElse(bytes -> entries.put(key, bytes), () -> entries.remove(key)));
        faults.at("after state");
    }

    @Override
    public void clear() {
        entries.clear();
    }
}
