package dev.openrec.ingest.sql;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.fun.SqlCase;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.util.SqlShuttle;
import org.jspecify.annotations.Nullable;

/** Rewrites IF, IFNULL and WHEN before they are typed, so that their operands may be fields, which are text. */
final class ConditionRewriter extends SqlShuttle {
    @Override
    public @Nullable SqlNode visit(SqlCall original) {
        SqlCall call = (SqlCall) requireNonNull(super.visit(original));
        String name = call.getOperator().getName();
        if (name.equals("IFNULL") && call.operandCount() == 2) {
            return SqlStdOperatorTable.COALESCE.createCall(SqlParserPos.ZERO, call.getOperandList());
        }
        if (name.equals("IF") && call.operandCount() == 3) {
            return caseOf(List.of(call.<SqlNode>operand(0)), SqlNodeList.of(call.<SqlNode>operand(1)), call.operand(2));
        }
        return call instanceof SqlCase choice
                ? caseOf(choice.getWhenOperands(), choice.getThenOperands(), choice.getElseOperand())
                : call;
    }

    private static SqlCase caseOf(List<SqlNode> conditions, SqlNodeList results, @Nullable SqlNode otherwise) {
        return new SqlCase(
                SqlParserPos.ZERO,
                null,
                new SqlNodeList(
                        conditions.stream()
                                .map(condition -> SqlStdOperatorTable.IS_TRUE.createCall(SqlParserPos.ZERO, condition))
                                .toList(),
                        SqlParserPos.ZERO),
                results,
                otherwise);
    }
}
