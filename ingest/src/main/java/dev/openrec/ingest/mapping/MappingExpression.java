package dev.openrec.ingest.mapping;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.openrec.core.message.RejectionException;
import dev.openrec.ingest.field.FieldPath;
import dev.openrec.ingest.sql.CompiledSql;
import dev.openrec.ingest.sql.SqlFieldNames;
import dev.openrec.ingest.sql.SqlMistakeException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The value of {@code where}, or of one entry under {@code select}. Only an expression that computes something loads the SQL engine. */
public sealed interface MappingExpression {
    /** Looks up a field of the current record. */
    interface Fields {
        JsonNode get(FieldPath path) throws RejectionException;
    }

    JsonNode evaluate(ExpressionContext context) throws RejectionException;

    List<FieldPath> paths();

    static MappingExpression compile(String sql) throws SqlMistakeException {
        if (SqlFieldNames.isPath(sql)) {
            return new FieldValue(FieldPath.parse(sql));
        }
        if (sql.matches("'[^']*'")) {
            return new Constant(TextNode.valueOf(sql.substring(1, sql.length() - 1)));
        }
        CompiledSql compiled = CompiledSql.compile(sql);
        return new Computed(
                compiled, compiled.paths().stream().map(FieldPath::parse).toList());
    }

    /** A field's value as it is, which may be an object or an array. */
    record FieldValue(FieldPath path) implements MappingExpression {
        @Override
        public JsonNode evaluate(ExpressionContext context) throws RejectionException {
            return context.get(path);
        }

        @Override
        public List<FieldPath> paths() {
            return List.of(path);
        }
    }

    /** The same text for every record. */
    record Constant(JsonNode value) implements MappingExpression {
        @Override
        public JsonNode evaluate(ExpressionContext context) {
            return value;
        }

        @Override
        public List<FieldPath> paths() {
            return List.of();
        }
    }

    /** SQL, which sees each field as text. */
    record Computed(CompiledSql sql, List<FieldPath> paths) implements MappingExpression {
        @Override
        public JsonNode evaluate(ExpressionContext context) throws RejectionException {
            @Nullable Object[] values = new Object[paths.size()];
            List<JsonNode> containers = new ArrayList<>(0);
            for (int i = 0; i < values.length; i++) {
                JsonNode value = context.get(paths.get(i));
                values[i] = FieldPath.textOf(value);
                if (value.isContainerNode()) {
                    containers.add(value);
                }
            }
            String result = sql.evaluate(values, context);
            // An object or array that only passes through, as in COALESCE, stays one.
            for (JsonNode container : containers) {
                if (container.toString().equals(result)) {
                    return container;
                }
            }
            return result == null ? NullNode.instance : TextNode.valueOf(result);
        }
    }
}
