package dev.openrec.core.message;

import static java.util.Objects.requireNonNullElse;

import java.math.BigDecimal;

/**
 * Validates a user or item message and extracts its mutation. Every known field must have the right JSON type, because
 * other services parse the stored JSON.
 */
final class ProfileParser {
    private ProfileParser() {}

    static Mutation.OfProfile parse(MessageEnvelope envelope, long digest) throws RejectionException {
        LenientJsonFields data = new LenientJsonFields(envelope.data());
        String id = data.required("id");
        data.checkName("id");
        for (MessageSchema.Field field : MessageSchema.of(envelope.type())) {
            switch (field.shape()) {
                case TEXT, TIME, BOOLEAN -> data.text(field.name());
                case INTEGER -> data.checkInteger(field.name());
                case TEXT_ARRAY -> data.texts(field.name());
                case ANY -> {}
            }
        }
        Long time = EpochTime.seconds(envelope.businessTimeText());
        MutationVersion version = envelope.version(requireNonNullElse(time, 0L), digest);
        if (envelope.type() == EntityType.USER) {
            return new Mutation.OfProfile(EntityType.USER, id, version, null, 0);
        }
        data.checkName("scene");
        return new Mutation.OfProfile(
                EntityType.ITEM, id, version, Strings.unlessBlank(data.text("scene")), pubTimeIn(data));
    }

    /**
     * {@code pubTime} is a sorted-set score, so a value in seconds is kept as written, even if fractional or negative.
     */
    private static double pubTimeIn(LenientJsonFields data) throws RejectionException {
        BigDecimal number = requireNonNullElse(DecimalText.parse(data.text("pubTime")), BigDecimal.ZERO);
        Long seconds = number.doubleValue() < EpochTime.SECONDS_LIMIT
                ? null
                : EpochTime.seconds(number.toBigInteger().toString());
        return seconds == null ? number.doubleValue() : seconds.doubleValue();
    }
}
