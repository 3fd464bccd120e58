package dev.openrec.core.message;

import static java.util.Objects.requireNonNullElse;

import java.math.BigDecimal;

/** Reads a user or an item. Every known field must have its shape, since other services parse the stored JSON. */
final class ProfileParser {
    private ProfileParser() {}

    static Mutation.OfProfile parse(MessageEnvelope envelope, long digest) throws RejectionException {
        LenientJsonFields data = new LenientJsonFields(envelope.data());
        String id = data.required("id");
        data.checkName("id", IdentifierLimits.MAX_BYTES);
        for (MessageSchema.Field field : MessageSchema.of(envelope.type())) {
            switch (field.shape()) {
                case TEXT, TIME, BOOLEAN -> data.text(field.name());
                case INTEGER -> data.checkInteger(field.name());
                case TEXT_ARRAY -> data.texts(field.name());
                case ANY -> {}
            }
        }
        Long time = EpochTime.seconds(BusinessTimeFields.textIn(envelope.data(), envelope.type()));
        MutationVersion version = envelope.version(requireNonNullElse(time, 0L), digest);
        if (envelope.type() == EntityType.USER) {
            return new Mutation.OfProfile(EntityType.USER, id, version, null, 0);
        }
        data.checkName("scene", IdentifierLimits.MAX_BYTES);
        return new Mutation.OfProfile(
                EntityType.ITEM, id, version, Strings.unlessBlank(data.text("scene")), pubTimeIn(data));
    }

    /** A score need not be whole or positive, so a number of seconds stays as it is written. */
    private static double pubTimeIn(LenientJsonFields data) throws RejectionException {
        BigDecimal number = requireNonNullElse(DecimalText.parse(data.text("pubTime")), BigDecimal.ZERO);
        Long seconds = number.doubleValue() < EpochTime.SECONDS_LIMIT
                ? null
                : EpochTime.seconds(number.toBigInteger().toString());
        return seconds == null ? number.doubleValue() : seconds.doubleValue();
    }
}
