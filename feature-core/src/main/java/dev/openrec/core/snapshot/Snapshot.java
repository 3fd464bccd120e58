package dev.openrec.core.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.feature.Entity;
import java.util.Arrays;

/**
 * One entity's features at one moment.
 *
 * @param json UTF-8; the same events, catalog and moment always give the same bytes
 */
public record Snapshot(Entity entity, long eventCount, long lastEventTime, byte[] json) {
    /** The JSON as Redis holds it. The revision comes first, so that a script can read it without the rest. */
    public static byte[] withRevision(byte[] json, long revision) {
        byte[] head = ("{\"revision\":" + revision + ",").getBytes(UTF_8);
        byte[] revised = Arrays.copyOf(head, head.length + json.length - 1);
        System.arraycopy(json, 1, revised, head.length, json.length - 1);
        return revised;
    }
}
