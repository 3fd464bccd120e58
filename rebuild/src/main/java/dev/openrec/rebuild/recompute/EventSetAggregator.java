package dev.openrec.rebuild.recompute;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.serving.EventSetMember;
import dev.openrec.history.files.ExternalSort;
import dev.openrec.rebuild.spark.PeekingIterator;
import java.io.File;
import java.io.IOException;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import org.apache.commons.io.IOUtils;
import org.apache.spark.SparkFiles;
import org.apache.spark.TaskContext;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/** Joins what one user's events say about set members: in memory while they are few, and through a sort beyond that. */
final class EventSetAggregator {
    private static final long MEMORY_BYTES = 16 << 20;
    private static final int MEMBER_OVERHEAD_BYTES = 240;

    private final Map<String, Map<String, EventSetMember>> bySet = new HashMap<>();
    private long bytes;
    private @Nullable ExternalSort spilled;

    void add(EventSetMember member) throws IOException {
        bySet.computeIfAbsent(member.key(), absent -> new HashMap<>())
                .merge(member.member(), member, EventSetMember::merge);
        bytes += MEMBER_OVERHEAD_BYTES + member.key().length() + member.member().length();
        if (bytes > MEMORY_BYTES) {
            spill();
        }
    }

    /** Each set as its members, each member once. */
    Iterator<Iterator<EventSetMember>> finish() throws IOException {
        if (spilled == null) {
            return PeekingIterator.mapping(
                    bySet.values().iterator(), set -> set.values().iterator());
        }
        return PeekingIterator.<EventSetMember, Iterator<EventSetMember>>groupAdjacent(
                PeekingIterator.mapping(spill().sorted(), EventSetAggregator::read),
                EventSetMember::key,
                set -> PeekingIterator.groupAdjacent(set, EventSetMember::member, EventSetAggregator::merged));
    }

    private ExternalSort spill() throws IOException {
        if (spilled == null) {
            ExternalSort sort = new ExternalSort(new File(SparkFiles.getRootDirectory()));
            TaskContext.get().addTaskCompletionListener((TaskCompletionListener) task -> IOUtils.closeQuietly(sort));
            spilled = sort;
        }
        for (Map<String, EventSetMember> set : bySet.values()) {
            for (EventSetMember member : set.values()) {
                spilled.add(new ByteWriter()
                        .text(member.key())
                        .text(member.member())
                        .text(member.userId())
                        .number(requireNonNullElse(member.score(), -1L))
                        .toBytes());
            }
        }
        bySet.clear();
        bytes = 0;
        return spilled;
    }

    private static EventSetMember read(byte[] entry) {
        ByteReader in = new ByteReader(entry);
        String key = in.text();
        String name = in.text();
        String userId = in.text();
        long score = in.number();
        return new EventSetMember(userId, key, name, score < 0 ? null : score);
    }

    private static EventSetMember merged(PeekingIterator<EventSetMember> mentions) {
        EventSetMember merged = mentions.next();
        while (mentions.hasNext()) {
            merged = merged.merge(mentions.next());
        }
        return merged;
    }
}
