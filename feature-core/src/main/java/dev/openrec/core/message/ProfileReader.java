package dev.openrec.core.message;

import static java.util.Objects.requireNonNullElse;

import java.math.BigDecimal;

/** Reads a user or an item. Every known field must have its shape, since other services parse the stored JSON. */
final class ProfileReader {
    private ProfileReader() {}

    static Mutation.OfProfile read(Envelope envelope, long digest) throws Rejection {
        Fields data = new Fields(envelope.data());
        String id = data.required("id");
        for (Schema.Field field : Schema.of(envelope.type())) {
            switch (field.shape()) {
                case TEXT, TIME, BOOLEAN -> data.text(field.name());
                case INTEGER -> data.checkInteger(field.name());
                case TEXT_ARRAY -> data.texts(field.name());
                case ANY -> {}
            }
        }
        Long time = EpochTime.seconds(BusinessTime.textIn(envelope.data(), envelope.type()));
        Version version = new Version(envelope.occurredAt(), envelope.deleted(), requireNonNullElse(time, 0L), digest);
        if (envelope.type() == EntityType.USER) {
            return new Mutation.OfProfile(EntityType.USER, id, version, null, 0);
        }
        BigDecimal pubTime = requireNonNullElse(Decimals.parse(data.text("pubTime")), BigDecimal.ZERO);
        return new Mutation.OfProfile(
                EntityType.ITEM, id, version, Text.unlessBlank(data.text("scene")), pubTime.doubleValue());
    }
}
