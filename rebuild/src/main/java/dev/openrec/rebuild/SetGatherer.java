package dev.openrec.rebuild;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.serving.SetMember;
import dev.openrec.stores.files.ExternalSort;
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
final class SetGatherer {
    private static final long MEMORY_BYTES = 16 << 20;
    private static final int MEMBER_OVERHEAD_BYTES = 240;

    private final Map<String, Map<String, SetMember>> bySet = new HashMap<>();
    private long bytes;
    private @Nullable ExternalSort spilled;

    void add(SetMember member) throws IOException {
        bySet.computeIfAbsent(member.key(), absent -> new HashMap<>()).merge(member.member(), member, SetMember::merge);
        bytes += MEMBER_OVERHEAD_BYTES + member.key().length() + member.member().length();
        if (bytes > MEMORY_BYTES) {
            spill();
        }
    }

    /** Each set as its members, each member once. */
    Iterator<Iterator<SetMember>> finish() throws IOException {
        if (spilled == null) {
            return Cursor.mapping(bySet.values().iterator(), set -> set.values().iterator());
        }
        return Cursor.runs(
                Cursor.mapping(spill().sorted(), SetGatherer::read),
                SetMember::key,
                set -> Cursor.runs(set, SetMember::member, SetGatherer::merged));
    }

    private ExternalSort spill() throws IOException {
        if (spilled == null) {
            ExternalSort sort = new ExternalSort(new File(SparkFiles.getRootDirectory()));
            TaskContext.get().addTaskCompletionListener((TaskCompletionListener) task -> IOUtils.closeQuietly(sort));
            spilled = sort;
        }
        for (Map<String, SetMember> set : bySet.values()) {
            for (SetMember member : set.values()) {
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

    private static SetMember read(byte[] entry) {
        ByteReader in = new ByteReader(entry);
        String key = in.text();
        String name = in.text();
        String userId = in.text();
        long score = in.number();
        return new SetMember(userId, key, name, score < 0 ? null : score);
    }

    private static SetMember merged(Cursor<SetMember> mentions) {
        SetMember merged = mentions.next();
        while (mentions.hasNext()) {
            merged = merged.merge(mentions.next());
        }
        return merged;
    }
}
