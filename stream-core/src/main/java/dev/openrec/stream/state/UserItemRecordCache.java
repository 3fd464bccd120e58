package dev.openrec.stream.state;

import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.serving.RedisKeys;
import dev.openrec.core.state.EventSetMemberState;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The {@link UserItemRecord}s of one use, each read once. */
final class UserItemRecordCache {
    private final StateStore store;
    private final Map<RecordId, UserItemRecord> loaded = new HashMap<>();

    /** {@code set} is given only for one that the pair's own record has no room for. */
    private record RecordId(
            String userId, String name, @Nullable String set) {}

    UserItemRecordCache(StateStore store) {
        this.store = store;
    }

    UserItemRecord of(String userId, String itemId) {
        return at(new RecordId(userId, itemId, null));
    }

    EventSetMemberState member(String setKey, String name) {
        RedisKeys.EventSetKey set = RedisKeys.EventSetKey.of(setKey);
        UserItemRecord pair = of(set.userId(), name);
        return (pair.hasRoomFor(set.rest()) ? pair : at(new RecordId(set.userId(), name, set.rest())))
                .memberIn(set.rest());
    }

    void save() {
        loaded.values().stream()
                .sorted(Comparator.comparing(UserItemRecord::key, Arrays::compareUnsigned))
                .forEach(UserItemRecord::save);
    }

    private UserItemRecord at(RecordId place) {
        return loaded.computeIfAbsent(place, absent -> {
            ByteWriter key = UserItemRecord.keyOf(place.userId(), place.name());
            return UserItemRecord.load(store, (place.set() == null ? key : key.text(place.set())).toBytes());
        });
    }
}
