package io.shoveler.streams.plan;

import io.shoveler.streams.delta.PlanColumn;
import io.shoveler.streams.sql.Expr;
import java.math.BigDecimal;
import java.util.Optional;
import java.util.function.Predicate;

/** Static analysis of sums, differences and products of numerics. */
final class NumericArithmetic {
  // Postgres rounds a product whose scale would be greater.
  private static final int MAX_SCALE = 16_383;

  private NumericArithmetic() {}

  /**
   * Returns whether {@code value} is a sum, difference or product of numerics. Such an expression
   * raises no error for any row, and is NULL if any of its columns is NULL.
   */
  static boolean cannotFail(Expr value) {
    Expr expr = value.stripParentheses();
    int operatorIndex = indexOfOperator(expr);
    if (operatorIndex > 0) {
      return cannotFail(expr.slice(0, operatorIndex))
          && cannotFail(expr.sliceFrom(operatorIndex + 1));
    }
    return isColumn(expr, column -> column.type().name().equals("numeric"))
        || inferScale(expr).isPresent();
  }

  /**
   * Returns the scale of {@code value}, if it is the same for all rows and the value cannot be
   * infinite.
   */
  static Optional<Integer> inferScale(Expr value) {
    Expr expr = value.stripParentheses();
    int operatorIndex = indexOfOperator(expr);
    if (operatorIndex > 0) {
      boolean isProduct = expr.getTerm(operatorIndex).isWord("*");
      return inferScale(expr.slice(0, operatorIndex))
          .flatMap(a ->
              inferScale(expr.sliceFrom(operatorIndex + 1))
                  .map(b -> isProduct ? a + b : Math.max(a, b)))
          .filter(scale -> scale <= MAX_SCALE);
    } else if (expr.size() == 3 && expr.sliceFrom(1).toSql().equals(":: numeric")) {
      Expr operand = expr.slice(0, 1).stripParentheses();
      return isColumn(operand, column -> column.type().isInteger())
              || operand.toSql().matches("\\d+")
          ? Optional.of(0)
          : Optional.empty();
    } else if (expr.size() == 1 && expr.getTerm(0) instanceof PlanColumn column) {
      return column.type().getFixedScale();
    }
    return Optional.of(expr.toSql())
        .filter(text -> text.matches("\\d+\\.\\d+"))
        .map(text -> new BigDecimal(text).scale());
  }

  /**
   * Returns the index of the top-level operator, or -1. There is at most one, because Postgres
   * deparses each operation in its own parentheses.
   */
  private static int indexOfOperator(Expr expr) {
    return expr.indexOf("+", "-", "*");
  }

  private static boolean isColumn(Expr expr, Predicate<PlanColumn> predicate) {
    return expr.size() == 1
        && expr.getTerm(0) instanceof PlanColumn column
        && predicate.test(column);
  }
}
