package dev.openrec.core.feature;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.Digests;
import dev.openrec.core.message.Event;
import org.jspecify.annotations.Nullable;

/**
 * A 64-bit digest of an entity's counted events: the sum of one hash for each event. It does not depend on the events'
 * order, and an event is retracted by subtracting its hash. States and Redis store digests, so the hash must not change.
 */
public final class EventsDigest {
    private static final long FNV_PRIME = 0x100000001B3L;

    private EventsDigest() {}

    public static long of(Event event) {
        long hash = Digests.mix(event.time());
        hash = add(hash, event.userId());
        hash = add(hash, event.itemId());
        hash = add(hash, event.sessionId());
        hash = add(hash, event.scene());
        hash = add(hash, event.action());
        hash = add(hash, event.value().toString());
        hash = add(hash, event.price() == null ? null : event.price().toString());
        hash = add(hash, event.category());
        hash = add(hash, event.subcategory());
        for (String member : event.disliked()) {
            hash = add(hash, member);
        }
        for (String projected : event.custom().values()) {
            hash = add(hash, projected);
        }
        return hash;
    }

    private static long add(long before, @Nullable String text) {
        if (text == null) {
            return Digests.mix(before - 1);
        }
        // Events are stored as UTF-8, so an event that was read back must have the same hash.
        byte[] bytes = text.getBytes(UTF_8);
        long hash = before;
        for (byte next : bytes) {
            hash = (hash ^ next) * FNV_PRIME;
        }
        return Digests.mix(hash + bytes.length + 1);
    }
}
