package io.shoveler.streams.delta;

import io.shoveler.streams.sql.Expr;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Chooses, for each input of a join, the order in which its delta probes the other inputs. The
 * order depends on keys rather than statistics, so a plan made for empty tables remains efficient.
 */
final class JoinOrder {
  /** Probes one input, and evaluates the conditions whose columns are then all available. */
  record JoinStep(int inputIndex, JoinKeys joinKeys, List<Expr> conditions) {}

  /** The expected number of matches for each probe row, in ascending order. */
  private enum FanOut {
    TO_ONE_ROW,
    TO_CHILDREN,
    TO_MANY,
    TO_ALL
  }

  private record JoinEdge(int targetIndex, JoinKeys joinKeys, FanOut fanOut) {}

  private final InnerJoinOperator join;
  private final TypeResolver typeResolver;
  private final List<List<JoinStep>> stepsByInput;

  JoinOrder(InnerJoinOperator join, TypeResolver typeResolver) {
    this.join = join;
    this.typeResolver = typeResolver;
    stepsByInput = IntStream.range(0, join.inputs().size()).mapToObj(this::planSteps).toList();
  }

  List<JoinStep> getStepsFrom(int inputIndex) {
    return stepsByInput.get(inputIndex);
  }

  /** Returns the keys by which the input at {@code inputIndex} is probed. */
  List<LookupKey> getLookupKeys(int inputIndex) {
    return stepsByInput.stream()
        .flatMap(List::stream)
        .filter(step -> step.inputIndex == inputIndex)
        .map(step -> step.joinKeys.indexKey())
        .toList();
  }

  private List<JoinStep> planSteps(int startIndex) {
    List<RelationalOperator> inputs = join.inputs();
    List<Integer> visited = new ArrayList<>(List.of(startIndex));
    Set<PlanColumn> boundColumns = new HashSet<>(inputs.get(startIndex).getColumns());
    List<Expr> remainingConditions = new ArrayList<>(join.conditions());
    List<JoinStep> steps = new ArrayList<>();
    while (visited.size() < inputs.size()) {
      List<JoinEdge> edges = new ArrayList<>();
      for (int targetIndex = 0; targetIndex < inputs.size(); targetIndex++) {
        if (!visited.contains(targetIndex)) {
          for (int sourceIndex : visited) {
            edges.add(
                createEdge(
                    inputs.get(sourceIndex).getColumns(),
                    inputs.get(sourceIndex).getUniqueKey(),
                    targetIndex));
          }
          edges.add(createEdge(boundColumns, Optional.empty(), targetIndex));
        }
      }
      // For equal fan-out, a filtered input comes first, because it may eliminate the row.
      JoinEdge bestEdge =
          Collections.min(
              edges,
              Comparator.comparing(JoinEdge::fanOut)
                  .thenComparing(edge -> !inputs.get(edge.targetIndex).isFiltered()));
      visited.add(bestEdge.targetIndex);
      boundColumns.addAll(inputs.get(bestEdge.targetIndex).getColumns());
      List<Expr> applicableConditions =
          remainingConditions.stream()
              .filter(c -> boundColumns.containsAll(PlanColumn.collectFrom(c)))
              .toList();
      remainingConditions.removeAll(applicableConditions);
      steps.add(new JoinStep(bestEdge.targetIndex, bestEdge.joinKeys, applicableConditions));
    }
    return steps;
  }

  private JoinEdge createEdge(
      Set<PlanColumn> boundColumns, Optional<List<PlanColumn>> probeUniqueKey, int targetIndex) {
    RelationalOperator target = join.inputs().get(targetIndex);
    JoinKeys joinKeys =
        JoinKeys.of(join.conditions(), boundColumns, target.getColumns(), typeResolver);
    if (coversUniqueKey(joinKeys.indexKey(), target.getUniqueKey())) {
      return new JoinEdge(targetIndex, joinKeys, FanOut.TO_ONE_ROW);
    } else if (joinKeys.indexKey().isEmpty()) {
      return new JoinEdge(targetIndex, joinKeys, FanOut.TO_ALL);
    }
    return new JoinEdge(
        targetIndex,
        joinKeys,
        coversUniqueKey(joinKeys.probeKey(), probeUniqueKey) ? FanOut.TO_CHILDREN : FanOut.TO_MANY);
  }

  private static boolean coversUniqueKey(LookupKey key, Optional<List<PlanColumn>> uniqueKey) {
    return uniqueKey.filter(PlanColumn.collectFrom(key.values())::containsAll).isPresent();
  }
}
