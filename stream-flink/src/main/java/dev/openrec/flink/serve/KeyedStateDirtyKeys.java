package dev.openrec.flink.serve;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.store.DirtyKey;
import dev.openrec.core.store.DirtyKeyCodec;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.api.common.state.KeyedStateStore;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.VoidNamespace;
import org.jspecify.annotations.Nullable;

/** Stores the dirty keys of each Flink key in keyed state, and lists Flink keys in a pass that can be paused. */
final class KeyedStateDirtyKeys implements AutoCloseable {
    static final String STATE_NAME = "owed";

    private static final int MAX_LISTED_AT_ONCE = 10_000;

    /** A list entry which means that everything under the Flink key is dirty. */
    private static final byte[] WHOLE_KEY = {};

    private final KeyedStateBackend<String> backend;
    private final ListState<byte[]> stored;
    private @Nullable Stream<String> pass;
    private Iterator<String> keysOfPass = Collections.emptyIterator();

    KeyedStateDirtyKeys(KeyedStateBackend<String> backend, KeyedStateStore state) {
        this.backend = backend;
        this.stored = state.getListState(new ListStateDescriptor<>(STATE_NAME, BytePrimitiveArraySerializer.INSTANCE));
    }

    /** Stores the dirty keys under the current Flink key. */
    void add(Collection<DirtyKey> dirtyKeys) throws Exception {
        if (dirtyKeys.size() > MAX_LISTED_AT_ONCE) {
            addWholeKey();
        } else {
            stored.addAll(dirtyKeys.stream().map(DirtyKeyCodec::encode).toList());
        }
    }

    void addWholeKey() throws Exception {
        stored.update(List.of(WHOLE_KEY));
    }

    /** Removes and returns the current Flink key's dirty keys. Empty means that everything under the key is dirty. */
    Optional<Set<DirtyKey>> take() throws Exception {
        Iterable<byte[]> entries = stored.get();
        stored.clear();
        Set<DirtyKey> dirtyKeys = new HashSet<>();
        for (byte[] entry : entries) {
            if (entry.length == WHOLE_KEY.length) {
                return Optional.empty();
            }
            dirtyKeys.add(DirtyKeyCodec.decode(new ByteReader(entry)));
        }
        return Optional.of(dirtyKeys);
    }

    /** The next Flink key that has the named state. Empty ends the pass, and the next call starts another. */
    Optional<String> nextKeyIn(String stateName) {
        if (pass == null) {
            pass = backend.getKeys(stateName, VoidNamespace.INSTANCE);
            keysOfPass = pass.iterator();
        }
        if (keysOfPass.hasNext()) {
            return Optional.of(keysOfPass.next());
        }
        close();
        return Optional.empty();
    }

    @Override
    public void close() {
        if (pass != null) {
            pass.close();
            pass = null;
        }
    }
}
