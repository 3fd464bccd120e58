package dev.openrec.ingest.sql;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.message.DecimalText;
import dev.openrec.core.message.RejectionException;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.calcite.DataContext;
import org.apache.calcite.DataContexts;
import org.apache.calcite.avatica.util.Casing;
import org.apache.calcite.avatica.util.Quoting;
import org.apache.calcite.config.CalciteConnectionConfig;
import org.apache.calcite.jdbc.CalciteSchema;
import org.apache.calcite.linq4j.function.Function1;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.hep.HepPlanner;
import org.apache.calcite.plan.hep.HepProgram;
import org.apache.calcite.prepare.CalciteCatalogReader;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexExecutorImpl;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParseException;
import org.apache.calcite.sql.parser.SqlParser;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.SqlConformanceEnum;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.apache.calcite.sql2rel.SqlToRelConverter;
import org.apache.calcite.sql2rel.StandardConvertletTable;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** One SQL expression over the fields of a record, compiled by Calcite. This class is thread-safe. */
public final class CompiledSql {
    private static final SqlParser.Config DIALECT = SqlParser.config()
            .withQuoting(Quoting.BACK_TICK)
            .withUnquotedCasing(Casing.TO_UPPER)
            .withIdentifierMaxLength(Integer.MAX_VALUE)
            .withConformance(SqlConformanceEnum.LENIENT);

    /** The variable from which Calcite's generated code reads the fields. */
    private static final String INPUT = "inputRecord";

    private final List<String> paths;
    private final boolean mayBeCondition;
    private final Function1<DataContext, Object[]> function;

    private CompiledSql(SqlNode parsed, List<String> paths) {
        RelDataTypeFactory types = TextFieldTypes.newTypeFactory();
        RexBuilder builder = new RexBuilder(types);
        RelDataType text = TextFieldTypes.nullable(types, SqlTypeName.VARCHAR);
        RelDataType conventions = types.createSqlType(SqlTypeName.ANY);
        RexNode expression = convert(parsed, paths, text, builder)
                .accept(new TextFieldRewriter(builder, builder.makeInputRef(conventions, paths.size())));
        RelDataTypeFactory.Builder inputs = types.builder();
        paths.forEach(path -> inputs.add(path, text));
        this.paths = paths;
        this.mayBeCondition = !SqlTypeUtil.isNumeric(expression.getType());
        this.function = RexExecutorImpl.getExecutable(
                        builder,
                        List.of(expression),
                        inputs.add("", conventions).build())
                .getFunction();
    }

    public static CompiledSql compile(String sql) throws SqlMistakeException {
        Set<String> paths = new LinkedHashSet<>();
        try {
            SqlNode parsed = SqlParser.create(SqlFieldNames.quotePaths(sql, paths), DIALECT)
                    .parseExpression();
            AllowedSql.check(parsed);
            return new CompiledSql(requireNonNull(parsed.accept(new ConditionRewriter())), List.copyOf(paths));
        } catch (SqlParseException e) {
            throw new SqlMistakeException("it is not valid SQL: " + withoutPosition(e.getMessage())
                    + (sql.contains("\"") ? ". Text goes in single quotes, and an unusual name in backticks" : ""));
        } catch (RuntimeException | AssertionError | StackOverflowError e) {
            // Calcite reports some expressions that it cannot translate with an AssertionError.
            throw new SqlMistakeException(causeOf(e));
        }
    }

    /** Returns the paths of the fields, in the order in which {@link #evaluate} takes their values. */
    public List<String> paths() {
        return paths;
    }

    /** Whether the result can be true or false. */
    public boolean mayBeCondition() {
        return mayBeCondition;
    }

    /** Returns the result as text, or null. A field that only passes through, as in COALESCE, is returned as the same object. */
    public @Nullable String evaluate(@Nullable Object[] fields, TextConventions conventions) throws RejectionException {
        @Nullable Object[] inputs = Arrays.copyOf(fields, fields.length + 1, Object[].class);
        inputs[fields.length] = conventions;
        Object result;
        try {
            result = function.apply(DataContexts.of(name -> name.equals(INPUT) ? inputs : null))[0];
        } catch (OpenrecException wholeFileIsAmbiguous) {
            throw wholeFileIsAmbiguous;
        } catch (RuntimeException | StackOverflowError | ExceptionInInitializerError e) {
            throw e.getCause() instanceof RejectionException rejection
                    ? rejection
                    : new RejectionException(RejectionException.Reason.BAD_VALUE, causeOf(e));
        }
        if (result instanceof Double number && !Double.isFinite(number)) {
            throw new RejectionException(RejectionException.Reason.BAD_VALUE, "the result is " + number);
        }
        return result instanceof BigDecimal exact
                ? DecimalText.plain(exact)
                : result instanceof Double rounded ? DecimalText.plain(rounded) : Objects.toString(result, null);
    }

    private static RexNode convert(SqlNode parsed, List<String> paths, RelDataType text, RexBuilder builder) {
        Map<String, RelDataType> fieldTypes = new HashMap<>();
        Map<String, RexNode> fields = new HashMap<>();
        for (String path : paths) {
            fieldTypes.put(path, text);
            fields.put(path, builder.makeInputRef(text, fields.size()));
        }
        CalciteCatalogReader noTables = new CalciteCatalogReader(
                CalciteSchema.createRootSchema(false, false),
                List.of(),
                builder.getTypeFactory(),
                CalciteConnectionConfig.DEFAULT);
        SqlValidator validator = SqlValidatorUtil.newValidator(
                AllowedSql.operators(),
                noTables,
                builder.getTypeFactory(),
                SqlValidator.Config.DEFAULT
                        .withConformance(SqlConformanceEnum.LENIENT)
                        .withTypeCoercionFactory(TextFieldTypes::new));
        SqlToRelConverter converter = new SqlToRelConverter(
                null,
                validator,
                noTables,
                RelOptCluster.create(new HepPlanner(HepProgram.builder().build()), builder),
                StandardConvertletTable.INSTANCE,
                SqlToRelConverter.config().withInSubQueryThreshold(Integer.MAX_VALUE));
        return converter.convertExpression(validator.validateParameterizedExpression(parsed, fieldTypes), fields);
    }

    private static String causeOf(Throwable failure) {
        Throwable cause = requireNonNull(ExceptionUtils.getRootCause(failure));
        return cause instanceof StackOverflowError
                ? "the expression or its input is too complex"
                : withoutPosition(requireNonNullElse(cause.getMessage(), cause.toString()));
    }

    /** Calcite's positions refer to the text with quoted paths, which the user has not seen. */
    private static String withoutPosition(@Nullable String message) {
        return StringUtils.abbreviate(
                String.valueOf(message)
                        .lines()
                        .findFirst()
                        .orElse("")
                        .replaceAll(" at line \\d+, column \\d+", "")
                        .replaceFirst("\\.\\s*$", ""),
                300);
    }
}
