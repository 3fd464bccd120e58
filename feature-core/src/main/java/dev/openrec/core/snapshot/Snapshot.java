package dev.openrec.core.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.compact.CompactSnapshotWriter;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.feature.EventsDigest;
import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * One entity's features at one point in time, serialized as JSON.
 *
 * @param eventsDigest the {@link EventsDigest} of the counted events, which is not part of {@code json}
 * @param json UTF-8; the same events, catalog, tiling and time always give the same bytes
 * @param tiles null if every bucket is a single second
 */
public record Snapshot(
        EntityRef entity,
        long eventCount,
        long lastEventTime,
        long eventsDigest,
        byte[] json,
        @Nullable TileBoundaries tiles,
        CompactSnapshotWriter.Encoded compact) {
    private static final String REVISION = "{\"revision\":";

    /** Whether a stored snapshot has a catalog stamp, as those of stream jobs and rebuilds do. */
    public static boolean isStamped(String stored) {
        return stored.contains("\"catalogSha256\"");
    }

    /** Whether a stored snapshot starts with a revision, which only openrec writes. */
    public static boolean hasRevision(String stored) {
        return stored.startsWith(REVISION);
    }

    /**
     * Adds the revision for storing in Redis. It comes first, so that a Lua script can read it without parsing the
     * rest.
     */
    public static byte[] withRevision(byte[] json, long revision) {
        return prepend(REVISION + revision + ",", json);
    }

    /** Returns the JSON that Redis stores after the revision. Its digest tells a backfill which events it counts. */
    public byte[] jsonWithDigest() {
        return prepend("{" + digestMember(), json);
    }

    /** Returns the same bytes as {@link #withRevision} of {@link #jsonWithDigest}, and copies them only once. */
    public byte[] storedJson(long revision) {
        return prepend(REVISION + revision + "," + digestMember(), json);
    }

    private String digestMember() {
        return "\"eventsDigest\":\"" + HexFormat.of().toHexDigits(eventsDigest) + "\",";
    }

    private static byte[] prepend(String start, byte[] json) {
        byte[] head = start.getBytes(UTF_8);
        byte[] revised = Arrays.copyOf(head, head.length + json.length - 1);
        System.arraycopy(json, 1, revised, head.length, json.length - 1);
        return revised;
    }
}
