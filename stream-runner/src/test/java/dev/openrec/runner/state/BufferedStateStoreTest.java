package dev.openrec.runner.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.core.store.StateKeyPrefix;
import dev.openrec.runner.fake.FakeStateStore;
import dev.openrec.stream.fake.FaultInjector;
import java.util.List;
import org.junit.jupiter.api.Test;

class BufferedStateStoreTest {
    private final BufferedStateStore store = new BufferedStateStore(new FakeStateStore(FaultInjector.NONE), 10_000);

    @Test
    void aCachedRecordFollowsLaterCommits() {
        assertThat(store.getAndCache(key(1))).isNull();

        store.put(key(1), new byte[] {7});
        store.commit();
        assertThat(store.get(key(1))).containsExactly(7);

        store.remove(key(1));
        store.commit();
        assertThat(store.getAndCache(key(1))).isNull();
    }

    @Test
    void aScanMergesBufferedChangesIntoCommittedKeysAcrossPages() {
        List.of(1, 2, 4, 6).forEach(id -> store.put(key(id), BufferedStateStore.EMPTY));
        store.commit();
        store.remove(key(2));
        store.put(key(5), BufferedStateStore.EMPTY);

        assertThat(store.scan(StateKeyPrefix.DIRTY_KEYS).stream(2).map(entry -> (int) entry.key()[1]))
                .containsExactly(1, 4, 5, 6);
    }

    private static byte[] key(int id) {
        return StateKeyPrefix.DIRTY_KEYS.key().tag(id).toBytes();
    }
}
