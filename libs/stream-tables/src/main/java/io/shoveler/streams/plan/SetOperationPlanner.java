package io.shoveler.streams.plan;

import com.google.common.collect.Sets;
import io.shoveler.streams.delta.AggregateOperator;
import io.shoveler.streams.delta.PlanColumn;
import io.shoveler.streams.delta.RelationalOperator;
import io.shoveler.streams.delta.ReplicateRowsOperator;
import io.shoveler.streams.delta.TypeResolver;
import io.shoveler.streams.delta.UnionAllOperator;
import io.shoveler.streams.delta.ValueType;
import io.shoveler.streams.sql.Expr;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Plans UNION, INTERSECT and EXCEPT. The last two count the multiplicity of each row in each input.
 */
record SetOperationPlanner(TypeResolver typeResolver, QueryPlan left, QueryPlan right) {
  QueryPlan planSetOperation(String operator, boolean keepDuplicates) {
    List<PlanColumn> outputs = new ArrayList<>();
    for (int i = 0; i < left.outputs().size(); i++) {
      Expr commonTypeExpr =
          Expr.format(
              "COALESCE(?, ?)", left.outputs().get(i).toExpr(), right.outputs().get(i).toExpr());
      outputs.add(typeResolver.createColumnFor(commonTypeExpr));
    }
    PlanColumn leftMarker = typeResolver.createColumn(ValueType.BIGINT);
    UnionAllOperator union =
        new UnionAllOperator(
            List.of(
                projectBranch(left, outputs, leftMarker, "1"),
                projectBranch(right, outputs, leftMarker, "0")),
            Sets.union(new LinkedHashSet<>(outputs), Set.of(leftMarker)));
    RelationalOperator result;
    if (operator.equals("UNION")) {
      result = keepDuplicates ? union : AggregateOperator.createDistinct(union, outputs);
    } else {
      result =
          planIntersectOrExcept(
              union, outputs, leftMarker, operator.equals("INTERSECT"), keepDuplicates);
    }
    return new QueryPlan(result, left.columnNames(), outputs);
  }

  private static RelationalOperator projectBranch(
      QueryPlan plan, List<PlanColumn> outputs, PlanColumn leftMarker, String markerValue) {
    Map<PlanColumn, Expr> computedColumns =
        new LinkedHashMap<>(Map.of(leftMarker, Expr.parse(markerValue)));
    for (int i = 0; i < outputs.size(); i++) {
      computedColumns.put(outputs.get(i), plan.outputs().get(i).toExpr());
    }
    return plan.operator().withComputedColumns(computedColumns);
  }

  private RelationalOperator planIntersectOrExcept(
      UnionAllOperator union,
      List<PlanColumn> outputs,
      PlanColumn leftMarker,
      boolean intersect,
      boolean keepDuplicates) {
    PlanColumn leftCount = typeResolver.createColumn(ValueType.BIGINT);
    PlanColumn rightCount = typeResolver.createColumn(ValueType.BIGINT);
    Map<PlanColumn, Expr> sums = new LinkedHashMap<>(Map.of(leftCount, leftMarker.toExpr()));
    sums.put(rightCount, Expr.format("1 - ?", leftMarker.toExpr()));
    RelationalOperator counts = new AggregateOperator(union, outputs, sums, Map.of());
    if (keepDuplicates) {
      return new ReplicateRowsOperator(
          counts,
          Expr.format(
              intersect ? "LEAST(?, ?)" : "? - ?", leftCount.toExpr(), rightCount.toExpr()));
    }
    return counts.applyFilter(
        Expr.format(
            intersect ? "? > 0 AND ? > 0" : "? > 0 AND ? = 0",
            leftCount.toExpr(),
            rightCount.toExpr()));
  }
}
