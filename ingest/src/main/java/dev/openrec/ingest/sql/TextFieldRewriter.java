package dev.openrec.ingest.sql;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.schema.impl.ScalarFunctionImpl;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.SqlUserDefinedFunction;

/**
 * Makes a typed expression read its fields through {@link TextConversions}. Calcite's own casts would write 4 with twenty zeros after the point, and take minutes to expand {@code 1e99999999}.
 */
final class TextFieldRewriter extends RexShuttle {
    private static final SqlOperator TO_NUMBER = operatorOf("toNumber");
    private static final SqlOperator TO_TEXT = operatorOf("toText");
    private static final SqlOperator TO_BOOLEAN = operatorOf("toBoolean");
    private static final SqlOperator NOTE_COMPUTED = operatorOf("noteComputed");
    private static final SqlOperator COMPARE = operatorOf("compare");

    /** Without a check, an overflow of whole numbers would wrap around. */
    private static final Map<SqlKind, SqlOperator> CHECKED = Map.of(
            SqlKind.PLUS,
            SqlStdOperatorTable.CHECKED_PLUS,
            SqlKind.MINUS,
            SqlStdOperatorTable.CHECKED_MINUS,
            SqlKind.TIMES,
            SqlStdOperatorTable.CHECKED_MULTIPLY);

    /** After its first argument, each of these functions takes numbers only as positions or counts. */
    private static final Set<String> TAKE_COUNTS =
            Set.of("SUBSTRING", "SUBSTR", "LEFT", "RIGHT", "SPLIT_PART", "ROUND", "REGEXP_EXTRACT");

    private final RexBuilder builder;
    private final RexNode conventions;

    /** {@code conventions} refers to the input that holds the record's {@link TextConventions}. */
    TextFieldRewriter(RexBuilder builder, RexNode conventions) {
        this.builder = builder;
        this.conventions = conventions;
    }

    @Override
    public RexNode visitCall(RexCall original) {
        RexNode visited = super.visitCall(original);
        if (!(visited instanceof RexCall call)) {
            return visited;
        }
        List<RexNode> operands = call.getOperands();
        if (call.isA(SqlKind.CAST)) {
            return cast(call);
        }
        if (call.isA(SqlKind.AND) || call.isA(SqlKind.OR)) {
            return leftToRight(call);
        }
        if (call.isA(SqlKind.ORDER_COMPARISON)
                && operands.stream().allMatch(operand -> SqlTypeUtil.isCharacter(operand.getType()))) {
            return builder.makeCall(
                    call.getOperator(),
                    builder.makeCall(
                            typeOf(SqlTypeName.INTEGER),
                            COMPARE,
                            List.of(operands.get(0), operands.get(1), conventions)),
                    builder.makeExactLiteral(BigDecimal.ZERO));
        }
        if (SqlTypeUtil.isIntType(call.getType()) && CHECKED.containsKey(call.getKind())) {
            return builder.makeCall(call.getType(), requireNonNull(CHECKED.get(call.getKind())), operands);
        }
        RexCall rewritten = withWholeCounts(call);
        return SqlTypeUtil.isCharacter(call.getType()) && !call.isA(SqlKind.CASE) && RexUtil.containsInputRef(call)
                ? builder.makeCall(call.getType(), NOTE_COMPUTED, List.of(rewritten, conventions))
                : rewritten;
    }

    private RexCall withWholeCounts(RexCall call) {
        List<RexNode> operands = call.getOperands();
        return TAKE_COUNTS.contains(call.getOperator().getName())
                ? call.clone(
                        call.getType(),
                        IntStream.range(0, operands.size())
                                .mapToObj(i -> i > 0
                                                && SqlTypeUtil.isNumeric(
                                                        operands.get(i).getType())
                                        ? builder.makeCast(typeOf(SqlTypeName.INTEGER), operands.get(i))
                                        : operands.get(i))
                                .toList())
                : call;
    }

    private RexNode cast(RexCall cast) {
        RelDataType from = cast.getOperands().get(0).getType();
        if (SqlTypeUtil.isCharacter(from) && SqlTypeUtil.isNumeric(cast.getType())) {
            return through(TO_NUMBER, SqlTypeName.DECIMAL, cast, conventions);
        }
        if (SqlTypeUtil.isCharacter(from) && SqlTypeUtil.isBoolean(cast.getType())) {
            return through(TO_BOOLEAN, SqlTypeName.BOOLEAN, cast);
        }
        return SqlTypeUtil.isDecimal(from) && SqlTypeUtil.isCharacter(cast.getType())
                ? through(TO_TEXT, SqlTypeName.VARCHAR, cast)
                : cast;
    }

    private RexNode through(SqlOperator conversion, SqlTypeName result, RexCall cast, RexNode... further) {
        RexNode converted = builder.makeCall(
                typeOf(result),
                conversion,
                Stream.concat(cast.getOperands().stream(), Stream.of(further)).toList());
        RelDataType wanted = builder.getTypeFactory().createTypeWithNullability(cast.getType(), true);
        // Even a cast to the same type would pad a decimal with zeros, which costs more than all the rest of an
        // expression.
        return wanted.equals(converted.getType()) ? converted : builder.makeCast(wanted, converted);
    }

    /** Calcite evaluates all the operands of AND and OR. With a CASE, an earlier operand guards a conversion that could fail in a later one. */
    private RexNode leftToRight(RexCall call) {
        if (Stream.of(TO_NUMBER, TO_BOOLEAN, COMPARE)
                .allMatch(conversion -> RexUtil.findOperatorCall(conversion, call) == null)) {
            return call;
        }
        boolean deciding = call.isA(SqlKind.OR);
        List<RexNode> branches = new ArrayList<>();
        for (RexNode operand : call.getOperands().subList(0, call.getOperands().size() - 1)) {
            branches.add(
                    builder.makeCall(deciding ? SqlStdOperatorTable.IS_TRUE : SqlStdOperatorTable.IS_FALSE, operand));
            branches.add(builder.makeLiteral(deciding));
        }
        branches.add(call);
        return builder.makeCall(typeOf(SqlTypeName.BOOLEAN), SqlStdOperatorTable.CASE, branches);
    }

    private RelDataType typeOf(SqlTypeName name) {
        return TextFieldTypes.nullable(builder.getTypeFactory(), name);
    }

    private static SqlOperator operatorOf(String method) {
        return new SqlUserDefinedFunction(
                new SqlIdentifier(method, SqlParserPos.ZERO),
                SqlKind.OTHER_FUNCTION,
                ReturnTypes.ARG0,
                null,
                null,
                requireNonNull(ScalarFunctionImpl.create(TextConversions.class, method)));
    }
}
