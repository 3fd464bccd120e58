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
import org.jspecify.annotations.Nullable;

/**
 * The fields of one record, for one evaluation of an expression. A text that is a field's own value is read as a number by the conventions of that
 * field. A text that the expression has computed must be a plain decimal, even if it looks the same.
 */
public final class ExpressionContext implements TextConventions {

    private final Mapping mapping;
    private final MappingExpression.Fields fields;
    private final FieldNumberParser numbers;
    private final List<FieldText> texts = new ArrayList<>(0);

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
    public TimeCellParser times() {
        return mapping.times();
    }

    @Override
    public Set<String> nullWords() {
        return mapping.ids().nullWords();
    }

    @SuppressWarnings("ReferenceEquality") // Only the same object shows that a text has not been computed.
    private @Nullable FieldPath originOf(String text) {
        for (FieldText field : texts) {
            if (field.text() == text) {
                return field.path();
            }
        }
        return null;
    }
}
