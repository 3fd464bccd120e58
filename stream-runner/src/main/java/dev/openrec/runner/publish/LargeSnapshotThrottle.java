package dev.openrec.runner.publish;

import dev.openrec.core.feature.Entity;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.stream.runtime.IntervalTimer;
import dev.openrec.stream.state.DirtyKey;
import dev.openrec.stream.state.DirtyKeyWrites;
import java.time.Clock;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Holds back the large snapshots that have just been published, whose entities never rest. A user's
 * set members wait with it, since its snapshot is what fences batch jobs off them.
 */
final class LargeSnapshotThrottle {
    private final Clock clock;

    /** In the order that they were published. */
    private final Map<Entity, Resting> resting = new LinkedHashMap<>();

    private int waiting;

    private record Resting(IntervalTimer sincePublished, Set<DirtyKey> targets) {}

    LargeSnapshotThrottle(Clock clock) {
        this.clock = clock;
    }

    void published(Entity large) {
        resting.putIfAbsent(large, new Resting(new IntervalTimer(clock), new HashSet<>()));
    }

    /** Returns whether the target has to wait, and then keeps it. */
    boolean keeps(DirtyKey dirtyKey) {
        Resting rest = resting.get(
                dirtyKey instanceof DirtyKey.OfMember member
                        ? new Entity(EntityKind.USER, member.userId())
                        : dirtyKey instanceof DirtyKey.OfEntity of ? of.entity() : null);
        if (rest != null && rest.targets().add(dirtyKey)) {
            waiting++;
        }
        return rest != null;
    }

    int size() {
        return waiting;
    }

    void releaseRested(Consumer<DirtyKey> marks) {
        release(rest -> rest.sincePublished().hasPassed(DirtyKeyWrites.REST), marks);
    }

    void releaseAll(Consumer<DirtyKey> marks) {
        release(rest -> true, marks);
    }

    private void release(Predicate<Resting> due, Consumer<DirtyKey> marks) {
        for (Iterator<Resting> oldestFirst = resting.values().iterator(); oldestFirst.hasNext(); ) {
            Resting rest = oldestFirst.next();
            if (!due.test(rest)) {
                return;
            }
            oldestFirst.remove();
            waiting -= rest.targets().size();
            rest.targets().forEach(marks);
        }
    }
}
