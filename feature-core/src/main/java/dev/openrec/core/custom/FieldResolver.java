package dev.openrec.core.custom;

import dev.openrec.core.feature.EventField;
import dev.openrec.core.feature.FeatureField;
import dev.openrec.core.feature.ProjectedField;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.MessageSchema;
import dev.openrec.core.message.Strings;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the event fields that definitions name, and collects those that the catalog must project. */
final class FieldResolver {
    private static final int MAX_EXT_NAME_LENGTH = 128;

    /** The fields of OpenRec's event that {@link EventField} lacks. */
    private static final List<String> OTHER_FIELDS = MessageSchema.of(EntityType.EVENT).stream()
            .map(MessageSchema.Field::name)
            .filter(name ->
                    !name.equals(MessageSchema.EXT_FIELDS) && eventField(name).isEmpty())
            .toList();

    private final Map<String, ProjectedField> projected = new LinkedHashMap<>();

    /** Returns the names that a definition may use, apart from their other spellings. */
    static List<String> labels() {
        return Stream.concat(Stream.of(EventField.values()).map(EventField::label), OTHER_FIELDS.stream())
                .toList();
    }

    /** Resolves the field that a value names. */
    @Nullable
    FeatureField resolve(DefinitionNode node) {
        String name = node.text("item");
        return name == null ? null : resolve(name, node);
    }

    /** Accepts {@code user}, {@code userId} and {@code user_id} alike. A mistake is reported at the given node. */
    @Nullable
    FeatureField resolve(String name, DefinitionNode node) {
        Optional<FeatureField> found = MessageSchema.extMemberIn(name)
                .filter(member -> member.length() <= MAX_EXT_NAME_LENGTH)
                .<FeatureField>map(member -> project(MessageSchema.EXT_PREFIX + member))
                .or(() -> eventField(name))
                .or(() -> OTHER_FIELDS.stream()
                        .filter(other -> areSpellings(name, other))
                        .findFirst()
                        .map(this::project));
        if (found.isEmpty()) {
            List<String> valid = new ArrayList<>(labels());
            valid.add(MessageSchema.EXT_PREFIX + Strings.shorten(name.replaceFirst("^.*\\.", "")));
            node.reportUnknown("field", name, valid);
        }
        return found.orElse(null);
    }

    FeatureField identity() {
        return project(ProjectedField.IDENTITY);
    }

    List<ProjectedField> projected() {
        return List.copyOf(projected.values());
    }

    private ProjectedField project(String label) {
        return projected.computeIfAbsent(label, absent -> new ProjectedField(label, projected.size()));
    }

    private static Optional<EventField> eventField(String name) {
        return Stream.of(EventField.values())
                .filter(field -> areSpellings(name, field.label()) || areSpellings(name, field.toString()))
                .findFirst();
    }

    private static boolean areSpellings(String first, String second) {
        return first.replace("_", "").equalsIgnoreCase(second.replace("_", ""));
    }
}
