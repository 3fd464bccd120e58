package dev.openrec.ingest.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.RoundingMode;
import java.nio.charset.Charset;
import org.apache.calcite.jdbc.JavaTypeFactoryImpl;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelDataTypeSystemImpl;
import org.apache.calcite.sql.SqlCallBinding;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeFamily;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.implicit.TypeCoercionImpl;
import org.jspecify.annotations.Nullable;

/**
 * The rules of types for records that have no schema. Every field is text. Text becomes a decimal number where a number is needed, and a boolean where a boolean is. Calcite's own rules would cut {@code 1.5} to a whole number in {@code price * 2}.
 */
final class TextFieldTypes extends TypeCoercionImpl {
    private static final int PRECISION = 60;
    private static final int SCALE = 20;

    private final RelDataType number;

    TextFieldTypes(RelDataTypeFactory types, SqlValidator validator) {
        super(types, validator);
        number = nullable(types, SqlTypeName.DECIMAL);
    }

    static JavaTypeFactoryImpl newTypeFactory() {
        return new JavaTypeFactoryImpl(new WideDecimals()) {
            @Override
            public Charset getDefaultCharset() {
                return UTF_8;
            }
        };
    }

    static RelDataType nullable(RelDataTypeFactory types, SqlTypeName name) {
        return types.createTypeWithNullability(types.createSqlType(name), true);
    }

    @Override
    public boolean binaryArithmeticCoercion(SqlCallBinding call) {
        return call.getOperator().getKind().belongsTo(SqlKind.BINARY_ARITHMETIC) && textOperandsToNumbers(call);
    }

    @Override
    public @Nullable RelDataType commonTypeForBinaryComparison(
            @Nullable RelDataType first, @Nullable RelDataType second) {
        boolean textAndNumber = first != null
                && second != null
                && ((SqlTypeUtil.isCharacter(first) && SqlTypeUtil.isNumeric(second))
                        || (SqlTypeUtil.isNumeric(first) && SqlTypeUtil.isCharacter(second)));
        return textAndNumber ? number : super.commonTypeForBinaryComparison(first, second);
    }

    @Override
    public @Nullable RelDataType implicitCast(RelDataType from, SqlTypeFamily expected) {
        if (SqlTypeUtil.isCharacter(from) && expected == SqlTypeFamily.BOOLEAN) {
            return nullable(factory, SqlTypeName.BOOLEAN);
        }
        if (SqlTypeUtil.isCharacter(from) && expected == SqlTypeFamily.INTEGER) {
            return nullable(factory, SqlTypeName.INTEGER);
        }
        return SqlTypeUtil.isCharacter(from) && expected.getTypeNames().contains(SqlTypeName.DECIMAL)
                ? number
                : super.implicitCast(from, expected);
    }

    private boolean textOperandsToNumbers(SqlCallBinding call) {
        boolean changed = false;
        for (int i = 0; i < call.getOperandCount(); i++) {
            changed |= SqlTypeUtil.isCharacter(call.getOperandType(i))
                    && coerceOperandType(call.getScope(), call.getCall(), i, number);
        }
        return changed;
    }

    /** Leaves room for the digits of several products in a row, rounds as most databases do, and pads no text with spaces. */
    private static final class WideDecimals extends RelDataTypeSystemImpl {
        @Override
        public int getDefaultPrecision(SqlTypeName type) {
            return type == SqlTypeName.DECIMAL ? PRECISION : super.getDefaultPrecision(type);
        }

        @Override
        public int getDefaultScale(SqlTypeName type) {
            return type == SqlTypeName.DECIMAL ? SCALE : super.getDefaultScale(type);
        }

        @Override
        public int getMaxPrecision(SqlTypeName type) {
            return type == SqlTypeName.DECIMAL ? 5 * PRECISION : super.getMaxPrecision(type);
        }

        @Override
        public int getMaxScale(SqlTypeName type) {
            return type == SqlTypeName.DECIMAL ? 5 * SCALE : super.getMaxScale(type);
        }

        @Override
        public RoundingMode roundingMode() {
            return RoundingMode.HALF_UP;
        }

        @Override
        public boolean shouldConvertRaggedUnionTypesToVarying() {
            return true;
        }
    }
}
