package dev.openrec.flink.serve;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.stream.state.DirtyKey;
import dev.openrec.stream.state.DirtyKeyCodec;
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

/**
 * What keys have yet to publish, in keyed state, and a sweep over those keys that may be left and taken up again. That
 * everything is owed is not kept: Redis's own receipt says whether it is complete.
 */
final class KeyedStateDirtyKeys implements AutoCloseable {
    private static final String OWED = "owed";
    private static final int MOST_TARGETS_AT_ONCE = 10_000;
    private static final byte[] WHOLE = {};

    private final KeyedStateBackend<String> backend;
    private final String roll;
    private final ListState<byte[]> owed;
    private @Nullable Stream<String> sweep;
    private Iterator<String> keys = Collections.emptyIterator();
    private boolean everythingIsWanted;
    private boolean owedAreWanted;
    private boolean atEverything;

    KeyedStateDirtyKeys(KeyedStateBackend<String> backend, KeyedStateStore state, String roll) {
        this.backend = backend;
        this.roll = roll;
        this.owed = state.getListState(new ListStateDescriptor<>(OWED, BytePrimitiveArraySerializer.INSTANCE));
    }

    /** For the current key. */
    void add(Collection<DirtyKey> targets) throws Exception {
        if (targets.size() > MOST_TARGETS_AT_ONCE) {
            addWholeKey();
        } else {
            owed.addAll(targets.stream().map(DirtyKeyCodec::encode).toList());
        }
    }

    void addWholeKey() throws Exception {
        owed.update(List.of(WHOLE));
    }

    /** It follows any sweep that is under way. */
    void askForSweep(boolean ofEverything) {
        everythingIsWanted |= ofEverything;
        owedAreWanted = true;
    }

    boolean isSweeping() {
        return sweep != null || owedAreWanted;
    }

    /** Null once the sweeps are over. */
    @Nullable
    String nextKey() {
        while (!keys.hasNext()) {
            close();
            if (!owedAreWanted) {
                return null;
            }
            atEverything = everythingIsWanted;
            owedAreWanted = everythingIsWanted;
            everythingIsWanted = false;
            sweep = backend.getKeys(atEverything ? roll : OWED, VoidNamespace.INSTANCE);
            keys = sweep.iterator();
        }
        return keys.next();
    }

    /** What the sweep's key, which must be the current one, owes; empty for all that it has. It then owes that no more. */
    Optional<Set<DirtyKey>> take() throws Exception {
        if (atEverything) {
            return Optional.empty();
        }
        Set<DirtyKey> targets = new HashSet<>();
        boolean whole = false;
        for (byte[] target : owed.get()) {
            whole |= target.length == 0;
            if (!whole) {
                targets.add(DirtyKeyCodec.decode(new ByteReader(target)));
            }
        }
        owed.clear();
        return whole ? Optional.empty() : Optional.of(targets);
    }

    @Override
    public void close() {
        if (sweep != null) {
            sweep.close();
        }
        sweep = null;
        keys = Collections.emptyIterator();
    }
}
