package dev.openrec.core.message;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.message.RejectionException.Reason;
import java.math.BigDecimal;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Validates an event message and extracts its mutation. Unused fields are ignored, so they never cause a rejection. */
public final class EventParser {
    /** The object under {@code extFields} that holds the item's category, subcategory and price. */
    public static final String ITEM_CONTEXT = "_openrecItemContext";

    /** The prefix of the identity of an event that has an {@code eventId}. */
    public static final String BY_ID = "event:";

    /** Lower than the limit on other names, because a snapshot repeats the type in every time bucket. */
    private static final int MAX_TYPE_BYTES = 256;

    private static final List<String> NAMES = List.of("userId", "itemId", "sessionId", "scene");

    private EventParser() {}

    static Mutation.OfEvent parse(MessageEnvelope envelope, long digest) throws RejectionException {
        LenientJsonFields data = new LenientJsonFields(envelope.data());
        data.checkName("eventId");
        String eventId = Strings.unlessBlank(data.text("eventId"));
        Event event = envelope.deleted() && eventId != null ? parseTombstone(data) : parseComplete(data);
        DislikeParser.checkSize(event);
        String identity = eventId != null ? BY_ID + eventId : identityByFields(event, data);
        return new Mutation.OfEvent(identity, envelope.version(event.time(), digest), event);
    }

    private static Event parseComplete(LenientJsonFields data) throws RejectionException {
        data.required("userId");
        data.required("itemId");
        String time = data.required("time");
        Long seconds = EpochTime.seconds(time);
        if (seconds == null) {
            throw new RejectionException(
                    Reason.BAD_TIME,
                    "time " + Strings.quote(time) + " is not a whole epoch time, such as seconds or milliseconds");
        }
        for (String used : List.of("sessionId", "scene", "type", "value")) {
            data.text(used);
        }
        return event(data, seconds);
    }

    /**
     * Parses a delete that has an {@code eventId}. The id alone identifies the event, so no other field can cause a
     * rejection. If any other identifier is invalid, the delete is treated as naming no user, item or session.
     */
    private static Event parseTombstone(LenientJsonFields data) {
        long time = requireNonNullElse(EpochTime.seconds(data.textIfScalar("time")), 0L);
        try {
            return event(data, time);
        } catch (RejectionException badName) {
            return new Event(
                    null,
                    null,
                    null,
                    null,
                    null,
                    time,
                    BigDecimal.ZERO,
                    null,
                    null,
                    null,
                    List.of(),
                    CustomEventFields.NONE);
        }
    }

    private static Event event(LenientJsonFields data, long time) throws RejectionException {
        String action = data.textIfScalar("type");
        String value = data.textIfScalar("value");
        LenientJsonFields context = data.within(MessageSchema.EXT_FIELDS).within(ITEM_CONTEXT);
        for (String name : NAMES) {
            data.checkName(name);
        }
        data.checkName("type", MAX_TYPE_BYTES);
        context.checkName("category");
        context.checkName("subcategory");
        BigDecimal price = priceIn(context);
        return new Event(
                Strings.unlessBlank(data.textIfScalar("userId")),
                Strings.unlessBlank(data.textIfScalar("itemId")),
                Strings.unlessBlank(data.textIfScalar("sessionId")),
                data.textIfScalar("scene"),
                action,
                time,
                requireNonNullElse(DecimalText.amount(value), BigDecimal.ZERO),
                price != null ? price : priceIn(data),
                firstName("category", context, data),
                firstName("subcategory", context, data),
                DislikeParser.isDislike(action) ? DislikeParser.membersOf(value) : List.of(),
                CustomEventFields.NONE);
    }

    private static @Nullable BigDecimal priceIn(LenientJsonFields fields) {
        BigDecimal price = DecimalText.amount(fields.textIfScalar("price"));
        return price != null && price.signum() >= 0 ? price : null;
    }

    private static @Nullable String firstName(String name, LenientJsonFields context, LenientJsonFields data) {
        String inContext = Strings.unlessBlank(context.textIfScalar(name));
        return inContext != null ? inContext : Strings.asName(data.textIfScalar(name));
    }

    private static String identityByFields(Event event, LenientJsonFields data) throws RejectionException {
        data.checkName("traceId");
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
