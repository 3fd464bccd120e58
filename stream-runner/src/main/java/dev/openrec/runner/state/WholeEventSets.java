package dev.openrec.runner.state;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.serving.RedisKeys;
import dev.openrec.stream.state.DirtyKey;
import dev.openrec.stream.state.StateKeyPrefix;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/** Finds what must be published with some targets so that each event set that they touch is published whole. */
final class WholeEventSets {
    private static final int PAGE = 1000;

    private WholeEventSets() {}

    /** The members of one user's sets follow each other. The state must be settled. */
    static List<DirtyKey> expand(List<DirtyKey> targets, BufferedStateStore store) {
        Set<DirtyKey> whole = new LinkedHashSet<>();
        Map<String, SortedSet<byte[]>> pairsByUser = new LinkedHashMap<>();
        for (DirtyKey dirtyKey : targets) {
            String userId = dirtyKey instanceof DirtyKey.OfMember member
                    ? RedisKeys.EventSetKey.of(member.setKey()).userId()
                    : dirtyKey instanceof DirtyKey.OfUserItem pair ? userOf(pair.key()) : null;
            if (userId == null) {
                whole.add(dirtyKey);
            } else {
                pairsByUser.computeIfAbsent(userId, absent -> committedPairs(userId, store));
            }
        }
        store.changedKeys(StateKeyPrefix.USER_ITEMS).forEach(key -> {
            Set<byte[]> pairs = pairsByUser.get(userOf(key));
            if (pairs != null) {
                pairs.add(key);
            }
        });
        List<DirtyKey> inOrder = new ArrayList<>(whole);
        pairsByUser
                .values()
                .forEach(pairs -> pairs.forEach(
                        key -> inOrder.add(new DirtyKey.OfUserItem(key, requireNonNull(store.get(key))))));
        return inOrder;
    }

    private static SortedSet<byte[]> committedPairs(String userId, BufferedStateStore store) {
        byte[] prefix = StateKeyPrefix.USER_ITEMS.key().text(userId).toBytes();
        BufferedStateStore.Scan scan =
                store.scan(prefix, new ByteWriter().raw(prefix).fixed(-1).toBytes());
        SortedSet<byte[]> keys = new TreeSet<>(Arrays::compareUnsigned);
        for (List<byte[]> page = scan.next(PAGE); !page.isEmpty(); page = scan.next(PAGE)) {
            keys.addAll(page);
        }
        return keys;
    }

    private static String userOf(byte[] pairKey) {
        return StateKeyPrefix.readerAfterPrefix(pairKey).text();
    }
}
