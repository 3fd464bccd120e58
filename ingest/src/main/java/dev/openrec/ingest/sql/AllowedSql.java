package dev.openrec.ingest.sql;

import dev.openrec.core.message.Strings;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlOperatorTable;
import org.apache.calcite.sql.fun.SqlLibraryOperators;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.util.SqlOperatorTables;
import org.jspecify.annotations.Nullable;

/** Lists the SQL that a mapping may use. Each function depends only on its arguments, reads nothing else, and runs no code that the user names. */
final class AllowedSql {
    private static final List<SqlOperator> FROM_LIBRARIES = List.of(
            SqlLibraryOperators.IF,
            SqlLibraryOperators.IFNULL,
            SqlLibraryOperators.CONCAT_FUNCTION,
            SqlLibraryOperators.CONCAT_WS,
            SqlLibraryOperators.LENGTH,
            SqlLibraryOperators.LEFT,
            SqlLibraryOperators.RIGHT,
            SqlLibraryOperators.SUBSTR_MYSQL,
            SqlLibraryOperators.SPLIT_PART,
            SqlLibraryOperators.STARTS_WITH,
            SqlLibraryOperators.ENDS_WITH,
            SqlLibraryOperators.REGEXP_CONTAINS,
            SqlLibraryOperators.REGEXP_EXTRACT,
            SqlLibraryOperators.REGEXP_REPLACE_3,
            SqlLibraryOperators.MD5,
            SqlLibraryOperators.SHA256,
            SqlLibraryOperators.ILIKE,
            SqlLibraryOperators.NOT_ILIKE,
            SqlLibraryOperators.RLIKE,
            SqlLibraryOperators.NOT_RLIKE);

    private static final List<String> FUNCTIONS = Stream.concat(
                    Stream.of(
                            "CAST COALESCE NULLIF LOWER UPPER TRIM SUBSTRING POSITION REPLACE CHAR_LENGTH ABS CEIL FLOOR ROUND MOD POWER SQRT LN LOG10 EXP"
                                    .split(" ")),
                    FROM_LIBRARIES.stream()
                            .filter(SqlFunction.class::isInstance)
                            .map(SqlOperator::getName))
            .sorted()
            .toList();

    /** CHAR is left out, because it cuts or pads text to a length of one by default. */
    private static final List<String> TYPES = List.of("VARCHAR", "BOOLEAN", "INTEGER", "BIGINT", "DECIMAL", "DOUBLE");

    private static final Pattern NOT_REPEATABLE =
            Pattern.compile("NOW|RAND.*|.*UUID.*|CURRENT_.*|LOCALTIME.*|GETDATE|UNIX_TIMESTAMP");

    private static final Set<SqlKind> SYNTAX = EnumSet.of(
            SqlKind.AND,
            SqlKind.OR,
            SqlKind.NOT,
            SqlKind.CASE,
            SqlKind.IN,
            SqlKind.NOT_IN,
            SqlKind.BETWEEN,
            SqlKind.LIKE,
            SqlKind.RLIKE,
            SqlKind.IS_NULL,
            SqlKind.IS_NOT_NULL,
            SqlKind.IS_TRUE,
            SqlKind.IS_NOT_TRUE,
            SqlKind.IS_FALSE,
            SqlKind.IS_NOT_FALSE,
            SqlKind.MINUS_PREFIX);

    private AllowedSql() {}

    static SqlOperatorTable operators() {
        return SqlOperatorTables.chain(SqlStdOperatorTable.instance(), SqlOperatorTables.of(FROM_LIBRARIES));
    }

    /** Fails if the parsed expression uses anything else. */
    static void check(@Nullable SqlNode node) throws SqlMistakeException {
        if (node instanceof SqlCall call) {
            checkOperator(call.getOperator());
            checkRegularExpression(call);
        }
        if (node instanceof SqlDataTypeSpec type
                && !TYPES.contains(type.getTypeName().toString())) {
            throw new SqlMistakeException(
                    "a mapping has no type " + type.getTypeName() + ". The types are " + String.join(", ", TYPES));
        }
        List<@Nullable SqlNode> children = node instanceof SqlCall call
                ? call.getOperandList()
                : node instanceof SqlNodeList list ? list.getList() : List.of();
        for (SqlNode child : children) {
            check(child);
        }
    }

    private static void checkOperator(SqlOperator operator) throws SqlMistakeException {
        String name = operator.getName().toUpperCase(Locale.ROOT);
        SqlKind kind = operator.getKind();
        if (NOT_REPEATABLE.matcher(name).matches()) {
            throw SqlFieldNames.notRepeatable(name + "()");
        }
        if (operator instanceof SqlFunction function) {
            if (!FUNCTIONS.contains(name)
                    || (function.getSqlIdentifier() != null
                            && !function.getSqlIdentifier().isSimple())) {
                throw new SqlMistakeException("a mapping has no function " + Strings.shorten(name)
                        + ". The functions are " + String.join(", ", FUNCTIONS));
            }
        } else if (!SYNTAX.contains(kind)
                && !kind.belongsTo(SqlKind.BINARY_ARITHMETIC)
                && !kind.belongsTo(SqlKind.BINARY_COMPARISON)
                && !operator.equals(SqlStdOperatorTable.CONCAT)) {
            throw new SqlMistakeException("a mapping cannot use " + name);
        }
    }

    private static void checkRegularExpression(SqlCall call) throws SqlMistakeException {
        String name = call.getOperator().getName();
        if (name.matches("REGEXP_.*|.*RLIKE")
                && call.operandCount() > 1
                && call.operand(1) instanceof SqlCharStringLiteral literal) {
            // The caller reports a PatternSyntaxException as a mistake too.
            int groups = Pattern.compile(literal.getValueAs(String.class))
                    .matcher("")
                    .groupCount();
            if (groups > 1 && name.equals("REGEXP_EXTRACT")) {
                throw new SqlMistakeException(
                        "the pattern of REGEXP_EXTRACT may have only one group; write the others as (?:...)");
            }
        }
    }
}
