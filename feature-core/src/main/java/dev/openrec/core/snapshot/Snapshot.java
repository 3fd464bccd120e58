package dev.openrec.core.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.feature.Entity;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One entity's features at one moment.
 *
 * @param json UTF-8; the same events, catalog, tiling and moment always give the same bytes
 * @param tiles null if every bucket is a single second
 */
public record Snapshot(
        Entity entity,
        long eventCount,
        long lastEventTime,
        byte[] json,
        @Nullable TileBoundaries tiles) {
    private static final String REVISION = "{\"revision\":";

    public Snapshot(Entity entity, long eventCount, long lastEventTime, byte[] json) {
        this(entity, eventCount, lastEventTime, json, null);
    }

    /** Whether a stored snapshot has a catalog stamp, as those of stream jobs and rebuilds do. */
    public static boolean isStamped(String stored) {
        return stored.contains("\"catalogSha256\"");
    }

    /** Whether openrec wrote it. */
    public static boolean hasRevision(String stored) {
        return stored.startsWith(REVISION);
    }

    /** The JSON as Redis holds it. The revision comes first, so that a script can read it without the rest. */
    public static byte[] withRevision(byte[] json, long revision) {
        byte[] head = (REVISION + revision + ",").getBytes(UTF_8);
        byte[] revised = Arrays.copyOf(head, head.length + json.length - 1);
        System.arraycopy(json, 1, revised, head.length, json.length - 1);
        return revised;
    }
}
