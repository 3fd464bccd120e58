package dev.openrec.ingest.mapping;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.core.message.RejectionException;
import dev.openrec.ingest.field.FieldNumberParser;
import dev.openrec.ingest.field.FieldPath;
import dev.openrec.ingest.field.TimeCellParser;
import dev.openrec.ingest.sql.TextConventions;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The fields of one record, for one evaluation of an expression. It tracks which field a text comes from, because a file's decimal mark
 * applies only to the file's own text. With decimal commas, the cell {@code 1.234} is 1234, also after a function has cut it out of
 * {@code 1.234 EUR}. But the quotient {@code 1.234} is a plain decimal.
 */
public final class ExpressionContext implements TextConventions {
    private static final Pattern NEITHER_DIGIT_NOR_MARK = Pattern.compile("[^0-9.,]");

    private final Mapping mapping;
    private final MappingExpression.Fields fields;
    private final FieldNumberParser numbers;
    private final List<FieldText> texts = new ArrayList<>(0);
    private final List<String> computed = new ArrayList<>(0);

    private record FieldText(FieldPath path, String text) {}

    ExpressionContext(Mapping mapping, MappingExpression.Fields fields, FieldNumberParser numbers) {
        this.mapping = mapping;
        this.fields = fields;
        this.numbers = numbers;
    }

    JsonNode get(FieldPath path) throws RejectionException {
        JsonNode value = fields.get(path);
        if (value.isTextual()) {
            texts.add(new FieldText(path, value.textValue()));
        }
        return value;
    }

    @Override
    public String toPlainDecimal(String text) throws RejectionException {
        FieldPath path = originOf(text);
        return path == null ? text : numbers.toPlainDecimal(path, text);
    }

    /** Changes only a number that cannot be read without knowing its file's decimal mark. */
    String resolveIfAmbiguous(String text) throws RejectionException {
        FieldPath path = originOf(text);
        return path == null ? text : numbers.resolveIfAmbiguous(path, text);
    }

    @Override
    public void addComputed(String text) {
        computed.add(text);
    }

    @Override
    public TimeCellParser times() {
        return mapping.times();
    }

    @Override
    public Set<String> nullWords() {
        return mapping.ids().nullWords();
    }

    @SuppressWarnings("ReferenceEquality") // Only the same object shows where a text comes from.
    private @Nullable FieldPath originOf(String text) {
        for (FieldText field : texts) {
            if (field.text() == text) {
                return field.path();
            }
        }
        if (numbers == FieldNumberParser.PLAIN || computed.stream().noneMatch(result -> result == text)) {
            return null;
        }
        String number = digitsAndMarksOf(text);
        return texts.stream()
                .filter(field -> digitsAndMarksOf(field.text()).contains(number))
                .map(FieldText::path)
                .findFirst()
                .orElse(null);
    }

    private static String digitsAndMarksOf(String text) {
        return NEITHER_DIGIT_NOR_MARK.matcher(text).replaceAll("");
    }
}
