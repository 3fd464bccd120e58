package dev.openrec.core.store;

import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.serving.RedisKeys;
import dev.openrec.core.state.EventSetMemberState;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Holds the {@link UserItemRecord}s of one entity update, so that each is read and written once. */
final class UserItemRecordCache {
    private final StateStore store;
    private final Map<RecordId, UserItemRecord> loaded = new HashMap<>();

    /** {@code set} is null, except for a set that did not fit in the main record of the user and name. */
    private record RecordId(
            String userId, String name, @Nullable String set) {}

    UserItemRecordCache(StateStore store) {
        this.store = store;
    }

    UserItemRecord of(String userId, String itemId) {
        return load(new RecordId(userId, itemId, null));
    }

    EventSetMemberState member(String setKey, String name) {
        RedisKeys.EventSetKey set = RedisKeys.EventSetKey.of(setKey);
        return recordOf(set, name).memberIn(set.rest());
    }

    /** Returns the record that holds a member of this set. */
    UserItemRecord recordOf(RedisKeys.EventSetKey set, String name) {
        UserItemRecord record = of(set.userId(), name);
        return record.hasRoomFor(set.rest()) ? record : load(new RecordId(set.userId(), name, set.rest()));
    }

    void saveOrRemove() {
        loaded.values().forEach(UserItemRecord::saveOrRemove);
    }

    void save() {
        loaded.values().stream()
                .sorted(Comparator.comparing(UserItemRecord::key, Arrays::compareUnsigned))
                .forEach(UserItemRecord::save);
    }

    private UserItemRecord load(RecordId id) {
        return loaded.computeIfAbsent(id, absent -> {
            ByteWriter mainKey =
                    StateKeyPrefix.USER_ITEMS.key().text(id.userId()).text(id.name());
            byte[] key = (id.set() == null ? mainKey : mainKey.text(id.set())).toBytes();
            return new UserItemRecord(store, key, store.get(key));
        });
    }
}
