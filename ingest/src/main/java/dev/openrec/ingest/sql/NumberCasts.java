package dev.openrec.ingest.sql;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.message.DecimalText;
import dev.openrec.core.message.Strings;
import java.math.BigDecimal;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.schema.impl.ScalarFunctionImpl;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.SqlUserDefinedFunction;
import org.jspecify.annotations.Nullable;

/** Makes casts between text and numbers follow the rest of openrec. Calcite's own casts would write 4 with twenty zeros after the point, and take minutes to expand {@code 1e99999999}.
 */
public final class NumberCasts extends RexShuttle {
    private static final SqlOperator TO_NUMBER = operatorOf("toNumber");
    private static final SqlOperator TO_TEXT = operatorOf("toText");

    private final RexBuilder builder;

    NumberCasts(RexBuilder builder) {
        this.builder = builder;
    }

    /** Is called by the code that Calcite generates. Blank text is null. */
    public static @Nullable BigDecimal toNumber(@Nullable String text) {
        BigDecimal number = DecimalText.parse(text);
        if (number == null && text != null && !text.isBlank()) {
            throw new NumberFormatException(Strings.quote(text) + " is not a number");
        }
        return number;
    }

    /** Is called by the code that Calcite generates. */
    public static @Nullable String toText(@Nullable BigDecimal number) {
        return number == null ? null : DecimalText.plain(number);
    }

    @Override
    public RexNode visitCall(RexCall original) {
        RexNode visited = super.visitCall(original);
        if (!(visited instanceof RexCall cast) || !cast.isA(SqlKind.CAST)) {
            return visited;
        }
        RelDataType from = cast.getOperands().get(0).getType();
        if (SqlTypeUtil.isCharacter(from) && SqlTypeUtil.isNumeric(cast.getType())) {
            return through(TO_NUMBER, SqlTypeName.DECIMAL, cast);
        }
        return SqlTypeUtil.isDecimal(from) && SqlTypeUtil.isCharacter(cast.getType())
                ? through(TO_TEXT, SqlTypeName.VARCHAR, cast)
                : cast;
    }

    private RexNode through(SqlOperator conversion, SqlTypeName result, RexCall cast) {
        RexNode converted = builder.makeCall(
                TextFieldTypes.nullable(builder.getTypeFactory(), result), conversion, cast.getOperands());
        RelDataType wanted = builder.getTypeFactory().createTypeWithNullability(cast.getType(), true);
        // Even a cast to the same type would pad a decimal with zeros, which costs more than all the rest of an
        // expression.
        return wanted.equals(converted.getType()) ? converted : builder.makeCast(wanted, converted);
    }

    private static SqlOperator operatorOf(String method) {
        return new SqlUserDefinedFunction(
                new SqlIdentifier(method, SqlParserPos.ZERO),
                SqlKind.OTHER_FUNCTION,
                ReturnTypes.ARG0,
                null,
                null,
                requireNonNull(ScalarFunctionImpl.create(NumberCasts.class, method)));
    }
}
