package dev.openrec.stream.state;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.serving.Keys;
import dev.openrec.stream.records.Space;
import dev.openrec.stream.records.Target;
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
final class WholeSets {
    private static final int PAGE = 1000;

    private WholeSets() {}

    /** The members of one user's sets follow each other. The state must be settled. */
    static List<Target> around(List<Target> targets, Staged store) {
        Set<Target> whole = new LinkedHashSet<>();
        Map<String, SortedSet<byte[]>> pairsByUser = new LinkedHashMap<>();
        for (Target target : targets) {
            String userId = target instanceof Target.OfMember member
                    ? Keys.SetOfUser.of(member.setKey()).userId()
                    : target instanceof Target.OfPair pair ? userOf(pair.key()) : null;
            if (userId == null) {
                whole.add(target);
            } else {
                pairsByUser.computeIfAbsent(userId, absent -> committedPairs(userId, store));
            }
        }
        store.changedKeys(Space.PAIRS).forEach(key -> {
            Set<byte[]> pairs = pairsByUser.get(userOf(key));
            if (pairs != null) {
                pairs.add(key);
            }
        });
        List<Target> inOrder = new ArrayList<>(whole);
        pairsByUser
                .values()
                .forEach(pairs ->
                        pairs.forEach(key -> inOrder.add(new Target.OfPair(key, requireNonNull(store.get(key))))));
        return inOrder;
    }

    private static SortedSet<byte[]> committedPairs(String userId, Staged store) {
        byte[] prefix = Space.PAIRS.key().text(userId).toBytes();
        Staged.Scan scan =
                store.scan(prefix, new ByteWriter().raw(prefix).fixed(-1).toBytes());
        SortedSet<byte[]> keys = new TreeSet<>(Arrays::compareUnsigned);
        for (List<byte[]> page = scan.next(PAGE); !page.isEmpty(); page = scan.next(PAGE)) {
            keys.addAll(page);
        }
        return keys;
    }

    private static String userOf(byte[] pairKey) {
        return Space.within(pairKey).text();
    }
}
