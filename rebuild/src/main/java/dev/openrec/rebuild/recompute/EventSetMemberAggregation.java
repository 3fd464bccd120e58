package dev.openrec.rebuild.recompute;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.serving.EventSetMember;
import dev.openrec.core.serving.RedisKeys;
import dev.openrec.history.files.PeekingIterator;
import dev.openrec.history.files.SpillingAggregator;
import dev.openrec.history.files.SpillingAggregator.Aggregation;
import java.io.File;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Merges what a user's events say about the same member of the same event set. */
public final class EventSetMemberAggregation implements AutoCloseable {
    private static final long MEMORY_BYTES = 16 << 20;
    private static final int MEMBER_OVERHEAD_BYTES = 240;
    private static final long NO_SCORE = -1;

    static final Aggregation<List<String>, EventSetMember> BY_MEMBER = new Aggregation<>(
            value -> List.of(value.key(), value.member()),
            EventSetMember::merge,
            value -> MEMBER_OVERHEAD_BYTES
                    + value.key().length()
                    + value.member().length(),
            EventSetMemberAggregation::write,
            EventSetMemberAggregation::read);

    private final File scratch;
    private @Nullable SpillingAggregator<List<String>, EventSetMember> ofOneOwner;

    public EventSetMemberAggregation(File scratch) {
        this.scratch = scratch;
    }

    /**
     * Returns each event set as an iterator over its members, which can be read until the next set is requested. The
     * members of one {@linkplain RedisKeys.EventSetKey#ownerFor owner} must be adjacent.
     */
    public Iterator<Iterator<EventSetMember>> groupBySet(Iterator<EventSetMember> members) {
        return PeekingIterator.flatMapping(
                PeekingIterator.groupAdjacent(
                        members, member -> RedisKeys.EventSetKey.ownerFor(member.userId()), group -> group),
                group -> {
                    close();
                    ofOneOwner = new SpillingAggregator<>(scratch, MEMORY_BYTES, BY_MEMBER);
                    group.forEachRemaining(ofOneOwner::add);
                    return groupBySet(ofOneOwner);
                });
    }

    @Override
    public void close() {
        if (ofOneOwner != null) {
            ofOneOwner.close();
        }
    }

    /** Finishes an aggregation, and returns each event set as an iterator over its members. */
    static Iterator<Iterator<EventSetMember>> groupBySet(SpillingAggregator<List<String>, EventSetMember> members) {
        if (members.hasSpilled()) {
            return PeekingIterator.groupAdjacent(members.finishSorted(), EventSetMember::key, set -> set);
        }
        Map<String, List<EventSetMember>> bySet = new HashMap<>();
        members.finish()
                .forEachRemaining(member -> bySet.computeIfAbsent(member.key(), key -> new ArrayList<>())
                        .add(member));
        return PeekingIterator.mapping(bySet.values().iterator(), List::iterator);
    }

    private static void write(EventSetMember value, ByteWriter out) {
        out.text(value.key()).text(value.member()).text(value.userId());
        out.number(requireNonNullElse(value.score(), NO_SCORE));
    }

    private static EventSetMember read(ByteReader in) {
        String key = in.text();
        String member = in.text();
        String userId = in.text();
        long score = in.number();
        return new EventSetMember(userId, key, member, score == NO_SCORE ? null : score);
    }
}
