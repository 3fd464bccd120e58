package dev.openrec.core.feature;

import dev.openrec.core.operator.DistinctCountOperator;
import dev.openrec.core.operator.ExtremumOperator;
import java.util.Locale;

/** A minimum, maximum or distinct count in a catalog file. No sum gives such a value, so an operator computes it. */
public record NonAdditiveMeasure(Kind kind, EventField field, ActionFilter actions, OperatorFormula computed)
        implements Formula {
    public enum Kind {
        MIN,
        MAX,
        DISTINCT_COUNT;

        Expression.Aggregation of(EventField field) {
            var operator = switch (this) {
                case MIN -> ExtremumOperator.MIN;
                case MAX -> ExtremumOperator.MAX;
                case DISTINCT_COUNT -> new DistinctCountOperator();
            };
            return Expression.Aggregation.of(operator, toString(), field);
        }

        /** The name in a catalog file. */
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public static NonAdditiveMeasure of(Kind kind, EventField field, ActionFilter actions) {
        Expression aggregation = kind.of(field).where(EventFilter.of(actions));
        return new NonAdditiveMeasure(kind, field, actions, OperatorFormula.of(aggregation, ValueType.DOUBLE));
    }

    @Override
    public double valueIn(FormulaInputs inputs) {
        return inputs.operators().valueOf(computed) instanceof Double number ? number : 0;
    }

    @Override
    public Expression toExpression(EntityKind entity) {
        return computed.expression();
    }
}
