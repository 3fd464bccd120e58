package dev.openrec.datasets.training;

import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.ValueType;
import dev.openrec.core.message.DecimalText;
import dev.openrec.core.message.EpochTime;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.MessageSchema;
import java.io.Serializable;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A field of a user's or an item's profile, as a column of a training set. */
record ProfileField(String name, MessageSchema.Shape shape) implements Serializable {
    private static final String PREFIX = "profile_";

    /** Returns the fields that OpenRec's services know, except the id. Other kinds of entity have no profile. */
    static List<ProfileField> knownFor(EntityKind kind) {
        return kind.profileType().stream()
                .flatMap(type -> MessageSchema.of(type).stream())
                .filter(field -> !field.name().equals("id"))
                .map(field -> new ProfileField(field.name(), field.shape()))
                .toList();
    }

    /** Returns the member of {@code extFields} that a name such as {@code item_profile_ext.brand} asks for. */
    static Optional<ProfileField> extMemberIn(String column, EntityKind kind) {
        String prefix = kind + "_" + PREFIX;
        return kind.profileType()
                .filter(type -> column.startsWith(prefix) && !column.contains("*"))
                .flatMap(type -> MessageSchema.extMemberIn(column.substring(prefix.length())))
                .map(member -> new ProfileField(MessageSchema.EXT_PREFIX + member, MessageSchema.Shape.TEXT));
    }

    /** Returns a name such as {@code profile_register_time}. */
    String featureName() {
        return PREFIX
                + name.replaceAll("(?<=[a-z])(?=[A-Z])|[^\\p{L}\\p{N}]", "_").toLowerCase(Locale.ROOT);
    }

    ValueType type() {
        return switch (shape) {
            case TIME, INTEGER -> ValueType.INTEGER;
            case TEXT_ARRAY -> ValueType.TEXT_LIST;
            case TEXT, BOOLEAN, ANY -> ValueType.TEXT;
        };
    }

    /** Returns null if the profile lacks the field, or if a time is not an epoch time. {@code extFields} is JSON. */
    @Nullable
    Object valueIn(Message profile) {
        return switch (shape) {
            case TEXT, BOOLEAN -> profile.fieldOrExtMember(name);
            case TIME -> EpochTime.seconds(profile.field(name));
            case INTEGER -> DecimalText.whole(profile.field(name));
            case TEXT_ARRAY -> profile.listField(name);
            case ANY -> profile.jsonField(name);
        };
    }
}
