package dev.openrec.runner.fake;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.stream.fake.FaultInjector;
import dev.openrec.stream.state.DurableKeyValueStore;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The state folder, in memory. */
public final class FakeStateStore implements DurableKeyValueStore {
    private final NavigableMap<byte[], byte[]> entries = new TreeMap<>(Arrays::compareUnsigned);
    private final List<Entry> undo = new ArrayList<>();
    private final FaultInjector faults;

    public FakeStateStore(FaultInjector faults) {
        this.faults = faults;
    }

    @Override
    public byte[] get(byte[] key) {
        return entries.get(key);
    }

    @Override
    public List<Entry> entries(byte[] from, byte[] to, int limit) {
        return entries.subMap(from, to).entrySet().stream()
                .limit(limit)
                .map(entry -> new Entry(entry.getKey(), entry.getValue()))
                .toList();
    }

    @Override
    public void commit(List<Entry> changes) {
        faults.at("before state");
        awaitDurable();
        changes.forEach(change -> undo.add(new Entry(change.key(), entries.get(change.key()))));
        changes.forEach(change -> entries.compute(change.key(), (key, before) -> change.value()));
        faults.at("after state");
    }

    @Override
    public void load(List<SortedRun> runs) {
        awaitDurable();
        for (SortedRun run : runs) {
            faults.at("loading state");
            byte[][] last = {{}};
            run.writeTo((key, value) -> {
                assertThat(Arrays.compareUnsigned(last[0], key)).isNegative();
                last[0] = key;
                entries.put(key, value);
            });
        }
    }

    @Override
    public void awaitDurable() {
        undo.clear();
    }

    /** As a crash may, unless it was awaited. */
    public void loseLastCommit() {
        undo.forEach(old -> entries.compute(old.key(), (key, now) -> old.value()));
        undo.clear();
    }

    @Override
    public void clear() {
        undo.clear();
        entries.clear();
    }
}
