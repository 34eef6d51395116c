package io.shoveler.streams.plan;

import io.shoveler.streams.delta.PlanColumn;
import io.shoveler.streams.delta.TypeResolver;
import io.shoveler.streams.delta.ValueType;
import io.shoveler.streams.sql.Expr;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Expresses count, sum and avg in terms of exact sums, from which a row can be retracted by
 * subtraction. For numerics and floats, a second sum of {@code shoveler.tally} counts the NaNs, the
 * infinities and the values of each scale; see {@code format-1-aggregates.sql}.
 */
final class InvertibleAggregates {
  private final TypeResolver typeResolver;
  private final Map<Expr, PlanColumn> sumColumnsByExpr = new LinkedHashMap<>();

  InvertibleAggregates(TypeResolver typeResolver) {
    this.typeResolver = typeResolver;
  }

  static boolean canSum(ValueType type) {
    return type.isInteger() || type.name().matches("numeric|float[48]");
  }

  /** Returns the count of the rows in which {@code value} is not NULL. */
  Expr buildCount(Expr value) {
    Expr increment =
        PlanColumn.collectFrom(value).isEmpty() ? value : Expr.format("num_nonnulls(?)", value);
    return Expr.format("COALESCE(?, 0)", getOrCreateSum(increment, ValueType.BIGINT));
  }

  /**
   * Returns the expression for {@code function}, which is {@code count}, {@code sum} or {@code
   * avg}, over column {@code input}, which is computed by {@code definition}. The expression is
   * also correct for a missing group.
   */
  Expr buildAggregate(String function, PlanColumn input, Expr definition) {
    if (function.equals("count")) {
      return buildCount(input.toExpr());
    }
    String type = input.type().name();
    Expr sum =
        buildSum(
            input, input.type().getFixedScale().or(() -> NumericArithmetic.inferScale(definition)));
    if (function.equals("avg")) {
      return Expr.format(
          type.startsWith("float") ? "(?::float8 / ?)" : "(? / ?)",
          sum,
          buildCount(input.toExpr()));
    }
    String resultType = type.matches("int[24]") ? "int8" : type.equals("int8") ? "numeric" : type;
    return Expr.format("(?::" + resultType + ")", sum);
  }

  /** Returns the sum as a numeric, which is NULL if there are no non-NULL values. */
  private Expr buildSum(PlanColumn input, Optional<Integer> scale) {
    Expr value = input.toExpr();
    if (input.type().isInteger()) {
      return Expr.format(
          "(CASE WHEN ? > 0 THEN ? END)",
          buildCount(value),
          getOrCreateSum(Expr.format("?::numeric", value), ValueType.TRIMMED_NUMERIC));
    }
    Expr finiteSum =
        getOrCreateSum(Expr.format("shoveler.finite(?)", value), ValueType.TRIMMED_NUMERIC);
    if (scale.isPresent()) {
      // A value with a fixed scale cannot be infinite, so a NaN counter replaces shoveler.tally.
      return Expr.format(
          "(CASE WHEN ? > 0 THEN 'NaN' WHEN ? > 0 THEN round(?, " + scale.get() + ") END)",
          getOrCreateSum(Expr.format("(? = 'NaN')::int", value), ValueType.BIGINT),
          buildCount(value),
          finiteSum);
    }
    return Expr.format(
        "shoveler.sum_of(?, ?)",
        finiteSum,
        getOrCreateSum(Expr.format("shoveler.tally(?)", value), ValueType.TRIMMED_NUMERIC));
  }

  private Expr getOrCreateSum(Expr value, ValueType type) {
    return sumColumnsByExpr.computeIfAbsent(value, _ -> typeResolver.createColumn(type)).toExpr();
  }

  /**
   * Returns the expression that each sum column adds up. Each expression is 0 or NULL if its input
   * column is NULL.
   */
  Map<PlanColumn, Expr> getDefinitions() {
    Map<PlanColumn, Expr> definitions = new LinkedHashMap<>();
    sumColumnsByExpr.forEach((value, column) -> definitions.put(column, value));
    return definitions;
  }
}
