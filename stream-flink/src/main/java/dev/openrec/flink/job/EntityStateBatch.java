package dev.openrec.flink.job;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.history.sorted.SortedEntry;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Some of a generation's state records that belong to one Flink key. The {@code entities} operator gets them among the
 * key's event deltas, and stores them as they are.
 *
 * @param newestCounted the time of the newest event that the generation counts, in epoch seconds
 */
public record EntityStateBatch(long newestCounted, List<SortedEntry> records) {
    /** Tells a batch from event deltas, which begin with a length. */
    private static final long MARKER = -1;

    /** Returns null if the change holds event deltas. */
    public static @Nullable EntityStateBatch in(byte[] change) {
        ByteReader in = new ByteReader(change);
        return in.number() != MARKER
                ? null
                : new EntityStateBatch(
                        in.number(),
                        in.list(record -> new SortedEntry(requireNonNull(record.sized()), record.sized())));
    }

    public byte[] toChange() {
        ByteWriter out = new ByteWriter().number(MARKER).number(newestCounted).number(records.size());
        records.forEach(record -> out.sized(record.key()).sized(record.value()));
        return out.toBytes();
    }
}
