package dev.openrec.core.feature;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.FloatFormattedIdParser;
import dev.openrec.core.message.Event;
import dev.openrec.core.message.EventParser;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.MessageSchema;
import org.jspecify.annotations.Nullable;

/**
 * A field that an {@link Event} holds only if the catalog's {@link EventProjection} has copied it from the message.
 *
 * @param label the name of a top-level field, {@code ext.NAME}, or {@link #IDENTITY}
 * @param index the field's position in {@link CustomEventFields#values}
 */
public record ProjectedField(String label, int index) implements FeatureField {
    /** The event's identity, which orders the events of one second. A feature definition cannot name it. */
    public static final String IDENTITY = "identity";

    @Override
    public @Nullable String textIn(Event event) {
        String value = event.custom().values().get(index);
        return value.isEmpty() ? null : value;
    }

    @Override
    public boolean isNumber() {
        return label.equals("position");
    }

    @Override
    public boolean mayBeNumber() {
        return isNumber() || label.startsWith(MessageSchema.EXT_PREFIX);
    }

    /** In {@code extFields}, 17.0 is the same value as 17, since programs write a whole number in either way. */
    @Override
    public @Nullable String normalize(@Nullable String written) {
        String text = FeatureField.super.normalize(written);
        return text != null && label.startsWith(MessageSchema.EXT_PREFIX)
                ? FloatFormattedIdParser.normalize(text)
                : text;
    }

    boolean isIdentity() {
        return label.equals(IDENTITY);
    }

    /** Returns an empty text if the message lacks the field. */
    String readFrom(Message message) {
        if (isIdentity()) {
            // Most identities have one prefix. Leaving it out saves space, and the other identities still sort after
            // these.
            String identity = message.mutation().identity();
            return identity.startsWith(EventParser.BY_ID)
                    ? "e" + identity.substring(EventParser.BY_ID.length())
                    : identity;
        }
        return requireNonNullElse(normalize(message.fieldOrExtMember(label)), "");
    }
}
