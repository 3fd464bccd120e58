package dev.openrec.recall.model;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.message.DislikeParser;
import dev.openrec.core.message.Event;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/**
 * The part of an event that recall uses.
 *
 * @param time in epoch seconds
 * @param category the item's category, if the event itself states one
 */
public record RecallUserEvent(
        long time,
        String scene,
        String item,
        String type,
        @Nullable String category) {
    /** A limit on ids and names, which keeps a user's state and the published JSON small. */
    public static final int MAX_NAME_LENGTH = 512;

    /** A total order, so that results never depend on the order of arrival. */
    public static final Comparator<RecallUserEvent> NEWEST_FIRST = Comparator.comparingLong(RecallUserEvent::time)
            .thenComparing(RecallUserEvent::item)
            .thenComparing(RecallUserEvent::type)
            .thenComparing(RecallUserEvent::scene)
            .thenComparing(RecallUserEvent::category, Comparator.nullsFirst(Comparator.naturalOrder()))
            .reversed();

    /** Whether recall can use the event: it must have a user and an item, and no id or name that is too long. */
    public static boolean fits(Event event) {
        return event.userId() != null
                && event.itemId() != null
                && fits(event.userId())
                && fits(event.itemId())
                && fits(event.scene())
                && fits(event.action());
    }

    static boolean fits(@Nullable String name) {
        return name == null || name.length() <= MAX_NAME_LENGTH;
    }

    /** The event must {@linkplain #fits fit}. A missing scene or type becomes "null", as in the keys of event sets. */
    public static RecallUserEvent of(Event event) {
        return new RecallUserEvent(
                event.time(),
                String.valueOf(event.scene()),
                requireNonNull(event.itemId()),
                DislikeParser.isDislike(event.action()) ? DislikeParser.ACTION : String.valueOf(event.action()),
                fits(event.category()) ? event.category() : null);
    }

    public static RecallUserEvent read(ByteReader in) {
        return new RecallUserEvent(in.number(), in.text(), in.text(), in.text(), in.textOrNull());
    }

    public ByteWriter write(ByteWriter out) {
        return out.number(time).text(scene).text(item).text(type).text(category);
    }
}
