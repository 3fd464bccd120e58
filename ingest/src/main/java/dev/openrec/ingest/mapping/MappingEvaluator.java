package dev.openrec.ingest.mapping;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.openrec.core.message.DecimalMark;
import dev.openrec.core.message.DecimalText;
import dev.openrec.core.message.DislikeParser;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.EpochTime;
import dev.openrec.core.message.MessageSchema;
import dev.openrec.core.message.RejectionException;
import dev.openrec.core.message.RejectionException.Reason;
import dev.openrec.core.message.Strings;
import dev.openrec.ingest.field.BooleanText;
import dev.openrec.ingest.field.EntityBuilder;
import dev.openrec.ingest.field.FieldNumberParser;
import dev.openrec.ingest.field.FieldPath;
import dev.openrec.ingest.field.ImportableField;
import dev.openrec.ingest.field.TimeCellParser;
import java.time.Instant;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Evaluates the expressions of a mapping for one record or element. Each rejection names the field that has caused it. */
record MappingEvaluator(Mapping mapping, MappingExpression.Fields fields, FieldNumberParser numbers, Instant arrival) {
    /** As in SQL, a condition that is null does not hold. */
    boolean passesWhere() throws RejectionException {
        return named("where", () -> Boolean.TRUE.equals(BooleanText.require(text(mapping.where(), "true"))));
    }

    /** Whether the record gives an event no item, or a user or item no id. */
    boolean lacksItemOrId() throws RejectionException {
        MappingExpression subject = mapping.type() != EntityType.EVENT
                ? mapping.id()
                : mapping.select().stream()
                        .filter(selected -> selected.field().name().equals("itemId"))
                        .findFirst()
                        .orElseThrow()
                        .expression();
        return passesWhere() && text(subject, "").isBlank();
    }

    boolean isDelete() throws RejectionException {
        return named(MappingParser.OPERATION, () -> switch (lowerCase(text(mapping.operation(), ""))) {
            case "", "insert", "update" -> false;
            case "delete" -> true;
            default ->
                throw new RejectionException(
                        Reason.BAD_ENVELOPE,
                        Strings.quote(text(mapping.operation(), "")) + " is not INSERT, UPDATE or DELETE");
        });
    }

    /** Returns null if the mapping selects no id, or the record has none. */
    @Nullable
    String id() throws RejectionException {
        return named("id", () -> Optional.ofNullable(mapping.ids().read(text(mapping.id(), ""))))
                .orElse(null);
    }

    /** Returns epoch milliseconds or a version number, or 0 if the mapping or the record gives neither. */
    long occurredAt() throws RejectionException {
        return named(MappingParser.OCCURRED_AT, () -> {
            String text = text(mapping.occurredAt(), "");
            if (text.isBlank()) {
                return 0L;
            }
            Long version = DecimalText.whole(text);
            if (mapping.times().pattern() != null) {
                try {
                    return mapping.times().read(text, arrival).toEpochMilli();
                } catch (RejectionException otherSpelling) {
                    // The pattern may be meant for the entity's own time only.
                }
            }
            if (version == null || version < 0 || version >= EpochTime.OCCURRED_AT_SECONDS_FROM) {
                return new TimeCellParser(mapping.times().dateOrder(), null)
                        .read(text, arrival)
                        .toEpochMilli();
            }
            if (version != 0 && mapping.hasDeletesWithoutVersion()) {
                throw new RejectionException(
                        Reason.BAD_VALUE,
                        version
                                + " is a version number, which the deletes of envelope: debezium and null-value: delete lack;"
                                + " select a time, or leave occurredAt out");
            }
            return version;
        });
    }

    /** Fills every selected field but the id. */
    void fill(EntityBuilder entity) throws RejectionException {
        for (Mapping.Selected selected : mapping.select()) {
            try {
                set(entity, selected.field(), selected.expression());
            } catch (RejectionException e) {
                throw e.inField(selected.field().shortName());
            }
        }
        ObjectNode data = entity.data();
        if (data.has("value") && !DislikeParser.isDislike(data.path("type").textValue())) {
            data.put("value", named("value", () -> amount(data.path("value").asText())));
        }
        if (mapping.type() != EntityType.USER && !data.has("scene")) {
            data.put("scene", EntityBuilder.DEFAULT_SCENE);
        }
    }

    private void set(EntityBuilder entity, ImportableField field, MappingExpression expression)
            throws RejectionException {
        ExpressionContext context = new ExpressionContext(mapping, fields, numbers);
        JsonNode value = expression.evaluate(context);
        String text = requireNonNullElse(FieldPath.textOf(value), "");
        if (text.isBlank() || (field.isAmount() && mapping.ids().nullWords().contains(text))) {
            if (field.required()) {
                throw new RejectionException(Reason.MISSING_FIELD, "the value is null or blank");
            }
        } else if (text.equals(DebeziumChange.UNAVAILABLE_VALUE)) {
            throw new RejectionException(
                    Reason.BAD_VALUE, "the change record lacks the value; set the table's REPLICA IDENTITY to FULL");
        } else if (value.isContainerNode()) {
            entity.setNested(field, value);
        } else if (field.field().shape() == MessageSchema.Shape.TIME && value.isPojo()) {
            entity.set(field, TimeCellParser.textOfNumber(value));
        } else if (field.isNumber()) {
            String plain = context.toPlainDecimal(text);
            entity.set(field, field.name().equals("price") ? amount(plain) : plain);
        } else {
            entity.set(
                    field, field.place() == ImportableField.Place.EXT_MEMBER ? context.resolveIfAmbiguous(text) : text);
        }
    }

    /** Rejects an amount that is not a number. Rows only get a warning, but a stream has no summary in which to show one. */
    private String amount(String text) throws RejectionException {
        String plain = DecimalText.amount(text) != null ? text : DecimalMark.toPlainDecimalWithEither(text);
        if (plain != null && DecimalText.amount(plain) != null) {
            return plain;
        }
        boolean ambiguous = plain == null && DecimalMark.POINT.toPlainDecimal(text) != null;
        throw new RejectionException(
                ambiguous ? Reason.AMBIGUOUS_NUMBER : Reason.BAD_VALUE,
                Strings.quote(text)
                        + (ambiguous
                                ? " may have a decimal comma or a thousands separator; use REPLACE to say which"
                                : " is not a number up to 10^18")
                        + (mapping.envelope() == Mapping.Envelope.DEBEZIUM
                                ? "; for a decimal column, set Debezium's decimal.handling.mode to string"
                                : ""));
    }

    private String text(@Nullable MappingExpression expression, String ifNotGiven) throws RejectionException {
        if (expression == null) {
            return ifNotGiven;
        }
        JsonNode value = expression.evaluate(new ExpressionContext(mapping, fields, numbers));
        if (value.isContainerNode()) {
            throw EntityBuilder.notScalar(value);
        }
        return requireNonNullElse(FieldPath.textOf(value), "");
    }

    private static String lowerCase(String text) {
        return text.strip().toLowerCase(Locale.ROOT);
    }

    private interface Evaluation<T> {
        T get() throws RejectionException;
    }

    private static <T> T named(String field, Evaluation<T> evaluation) throws RejectionException {
        try {
            return evaluation.get();
        } catch (RejectionException e) {
            throw e.inField(field);
        }
    }
}
