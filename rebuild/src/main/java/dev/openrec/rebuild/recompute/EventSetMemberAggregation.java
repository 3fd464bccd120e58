package dev.openrec.rebuild.recompute;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.serving.EventSetMember;
import dev.openrec.history.files.SpillingAggregator;
import dev.openrec.rebuild.spark.PeekingIterator;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/** Merges what a user's events say about the same member of the same event set. */
final class EventSetMemberAggregation implements SpillingAggregator.Aggregation<List<String>, EventSetMember> {
    private static final int MEMBER_OVERHEAD_BYTES = 240;
    private static final long NO_SCORE = -1;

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

    @Override
    public List<String> keyOf(EventSetMember value) {
        return List.of(value.key(), value.member());
    }

    @Override
    public EventSetMember merge(EventSetMember first, EventSetMember second) {
        return first.merge(second);
    }

    @Override
    public int heapBytes(EventSetMember value) {
        return MEMBER_OVERHEAD_BYTES + value.key().length() + value.member().length();
    }

    @Override
    public void write(EventSetMember value, ByteWriter out) {
        out.text(value.key()).text(value.member()).text(value.userId());
        out.number(requireNonNullElse(value.score(), NO_SCORE));
    }

    @Override
    public EventSetMember read(ByteReader in) {
        String key = in.text();
        String member = in.text();
        String userId = in.text();
        long score = in.number();
        return new EventSetMember(userId, key, member, score == NO_SCORE ? null : score);
    }
}
