package dev.openrec.stream.records;

import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.serving.Keys;
import dev.openrec.core.state.MemberState;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The {@link Pair}s of one use, each read once. */
final class Pairs {
    private final Records store;
    private final Map<Place, Pair> held = new HashMap<>();

    /** {@code set} is given only for one that the pair's own record has no room for. */
    private record Place(
            String userId, String name, @Nullable String set) {}

    Pairs(Records store) {
        this.store = store;
    }

    Pair of(String userId, String itemId) {
        return at(new Place(userId, itemId, null));
    }

    MemberState member(String setKey, String name) {
        Keys.SetOfUser set = Keys.SetOfUser.of(setKey);
        Pair pair = of(set.userId(), name);
        return (pair.takes(set.rest()) ? pair : at(new Place(set.userId(), name, set.rest()))).memberIn(set.rest());
    }

    void stage() {
        held.values().stream()
                .sorted(Comparator.comparing(Pair::key, Arrays::compareUnsigned))
                .forEach(Pair::stage);
    }

    private Pair at(Place place) {
        return held.computeIfAbsent(place, absent -> {
            ByteWriter key = Pair.keyOf(place.userId(), place.name());
            return Pair.at(store, (place.set() == null ? key : key.text(place.set())).toBytes());
        });
    }
}
