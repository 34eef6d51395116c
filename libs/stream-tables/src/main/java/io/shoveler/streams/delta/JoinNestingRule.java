package io.shoveler.streams.delta;

import io.shoveler.streams.sql.Expr;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A rewrite rule that joins an input to a filtered parent before the other inputs. Only the rows
 * that pass the filter then need an index entry for each further join, and index maintenance
 * dominates the cost of a delta.
 */
record JoinNestingRule(InnerJoinOperator join, TypeResolver typeResolver) {
  private record ChildParentPair(RelationalOperator child, RelationalOperator parent) {}

  /**
   * Returns an equivalent join in which one such pair is nested as a single input, or empty if
   * there is no such pair.
   */
  Optional<InnerJoinOperator> tryNestJoin() {
    List<ChildParentPair> pairs = new ArrayList<>();
    for (RelationalOperator child : join.inputs()) {
      if (getOtherInputs(child)
              .map(other -> findJoinKeys(child, other).probeKey())
              .filter(key -> !key.isEmpty())
              .distinct()
              .count()
          > 1) {
        findParents(child)
            .filter(RelationalOperator::isFiltered)
            .forEach(parent -> pairs.add(new ChildParentPair(child, parent)));
      }
    }
    // Starting at the top of each parent chain lets the filters accumulate.
    return pairs.stream()
        .min(
            Comparator.<ChildParentPair, Integer>comparing(
                    pair -> collectAncestors(pair.child, new HashSet<>()).size())
                .thenComparing(pair ->
                    !findJoinKeys(pair.child, pair.parent).probeKey().clustersRowsOf(pair.child)))
        .map(this::nestPair);
  }

  private InnerJoinOperator nestPair(ChildParentPair pair) {
    List<RelationalOperator> pairInputs = List.of(pair.child, pair.parent);
    Set<PlanColumn> columns = RelationalOperator.collectColumns(pairInputs);
    List<Expr> pairConditions =
        join.conditions().stream()
            .filter(c -> columns.containsAll(PlanColumn.collectFrom(c)))
            .toList();
    RelationalOperator nestedJoin = new InnerJoinOperator(pairInputs, pairConditions);
    List<RelationalOperator> inputs = new ArrayList<>(join.inputs());
    inputs.set(
        inputs.indexOf(pair.child),
        pair.child
            .getUniqueKey()
            .<RelationalOperator>map(key -> new UniqueKeyOperator(nestedJoin, key))
            .orElse(nestedJoin));
    inputs.remove(pair.parent);
    return new InnerJoinOperator(
        inputs, join.conditions().stream().filter(c -> !pairConditions.contains(c)).toList());
  }

  private Set<RelationalOperator> collectAncestors(
      RelationalOperator input, Set<RelationalOperator> visited) {
    if (visited.add(input)) {
      findParents(input).forEach(parent -> collectAncestors(parent, visited));
    }
    return visited;
  }

  /** Returns the inputs in which each row of {@code child} has at most one match. */
  private Stream<RelationalOperator> findParents(RelationalOperator child) {
    return getOtherInputs(child)
        .filter(other -> findJoinKeys(child, other).indexKey().isUniqueIn(other));
  }

  private Stream<RelationalOperator> getOtherInputs(RelationalOperator input) {
    return join.inputs().stream().filter(other -> !other.equals(input));
  }

  private JoinKeys findJoinKeys(RelationalOperator probeInput, RelationalOperator indexedInput) {
    return JoinKeys.of(
        join.conditions(), probeInput.getColumns(), indexedInput.getColumns(), typeResolver);
  }
}
