package dev.openrec.core.message;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.message.Rejection.Reason;
import java.math.BigDecimal;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads an event. Fields that no rule uses are not looked at, so their shape cannot cost the event. */
public final class EventReader {
    /** The object under {@code extFields} that holds the item's category, subcategory and price. */
    public static final String ITEM_CONTEXT = "_openrecItemContext";

    /** Begins the identity of an event that has an id. */
    public static final String BY_ID = "event:";

    private static final List<String> NAMES = List.of("userId", "itemId", "sessionId", "scene");

    private EventReader() {}

    static Mutation.OfEvent read(Envelope envelope, long digest) throws Rejection {
        Fields data = new Fields(envelope.data());
        data.checkName("eventId", NameLimits.MAX_BYTES);
        String eventId = Text.unlessBlank(data.text("eventId"));
        Event event = envelope.deleted() && eventId != null ? whateverIsRepeated(data) : whole(data);
        Dislikes.checkSize(event);
        String identity = eventId != null ? BY_ID + eventId : identityByFields(event, data);
        return new Mutation.OfEvent(identity, envelope.version(event.time(), digest), event);
    }

    private static Event whole(Fields data) throws Rejection {
        data.required("userId");
        data.required("itemId");
        String time = data.required("time");
        Long seconds = EpochTime.seconds(time);
        if (seconds == null) {
            throw new Rejection(
                    Reason.BAD_TIME,
                    "time " + Text.quote(time) + " is not a whole epoch time, such as seconds or milliseconds");
        }
        for (String used : List.of("sessionId", "scene", "type", "value")) {
            data.text(used);
        }
        return event(data, seconds);
    }

    /**
     * An id is enough to retract an event, so nothing else in such a tombstone can be wrong. If one of its names breaks
     * the limits, it names nothing.
     */
    private static Event whateverIsRepeated(Fields data) {
        long time = requireNonNullElse(EpochTime.seconds(data.textIfScalar("time")), 0L);
        try {
            return event(data, time);
        } catch (Rejection badName) {
            return new Event(null, null, null, null, null, time, BigDecimal.ZERO, null, null, null, List.of());
        }
    }

    private static Event event(Fields data, long time) throws Rejection {
        String action = data.textIfScalar("type");
        String value = data.textIfScalar("value");
        Fields context = data.within("extFields").within(ITEM_CONTEXT);
        for (String name : NAMES) {
            data.checkName(name, NameLimits.MAX_BYTES);
        }
        data.checkName("type", NameLimits.MAX_TYPE_BYTES);
        context.checkName("category", NameLimits.MAX_BYTES);
        context.checkName("subcategory", NameLimits.MAX_BYTES);
        BigDecimal price = Decimals.amount(context.textIfScalar("price"));
        return new Event(
                Text.unlessBlank(data.textIfScalar("userId")),
                Text.unlessBlank(data.textIfScalar("itemId")),
                Text.unlessBlank(data.textIfScalar("sessionId")),
                data.textIfScalar("scene"),
                action,
                time,
                requireNonNullElse(Decimals.amount(value), BigDecimal.ZERO),
                price != null && price.signum() >= 0 ? price : null,
                Text.unlessBlank(context.textIfScalar("category")),
                Text.unlessBlank(context.textIfScalar("subcategory")),
                Dislikes.isDislike(action) ? Dislikes.membersOf(value) : List.of());
    }

    private static String identityByFields(Event event, Fields data) throws Rejection {
        data.checkName("traceId", NameLimits.MAX_BYTES);
        return Stream.of(
                        event.userId(),
                        event.itemId(),
                        event.scene(),
                        event.action(),
                        Long.toString(event.time()),
                        data.text("traceId"))
                .map(part -> requireNonNullElse(part, ""))
                .collect(Collectors.joining("\u001f", "fields:", ""));
    }
}
