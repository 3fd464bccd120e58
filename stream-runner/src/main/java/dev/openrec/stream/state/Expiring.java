package dev.openrec.stream.state;

import dev.openrec.stream.records.Space;
import dev.openrec.stream.records.Target;
import dev.openrec.stream.records.TargetKeys;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The entities whose tiles, as last published, do not stay exact for good. */
public final class Expiring {
    private static final int PAGE = 10;

    private final Staged store;
    private Staged.@Nullable Scan round;

    Expiring(Staged store) {
        this.store = store;
    }

    /** Begins a round over all of them, unless one is under way. */
    public void beginRound() {
        round = round != null ? round : store.scan(Space.EXPIRING.start(), Space.EXPIRING.end());
    }

    public boolean isInRound() {
        return round != null;
    }

    /** Takes the next few off the list. The caller must publish them before the next commit, which lists them anew. */
    public List<Target> take() {
        List<byte[]> page = round == null ? List.of() : round.next(PAGE);
        round = page.isEmpty() ? null : round;
        page.forEach(store::remove);
        return page.stream().map(key -> TargetKeys.read(Space.within(key))).toList();
    }

    void add(Target.OfEntity entity) {
        store.put(Space.EXPIRING.key().raw(TargetKeys.of(entity)).toBytes(), Staged.NOTHING);
    }
}
