package io.shoveler.streams.delta;

import com.google.common.collect.Sets;
import io.shoveler.streams.sql.Expr;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * An n-way inner join, with each input stored as an {@link IndexedRelation}. Each input's delta in
 * turn is joined to the current state of the other inputs, and then applied to its own state. All
 * removals precede all additions, so rows that never coexist are never joined.
 */
public record InnerJoinOperator(List<RelationalOperator> inputs, List<Expr> conditions)
    implements RelationalOperator {
  public static RelationalOperator of(RelationalOperator left, RelationalOperator right) {
    List<RelationalOperator> inputs = new ArrayList<>();
    List<Expr> conditions = new ArrayList<>();
    for (RelationalOperator side : List.of(left, right)) {
      if (side instanceof InnerJoinOperator join) {
        inputs.addAll(join.inputs);
        conditions.addAll(join.conditions);
      } else if (!(side instanceof SingleRowOperator)) {
        inputs.add(side);
      }
    }
    return inputs.size() > 1
        ? new InnerJoinOperator(inputs, conditions)
        : inputs.stream().findAny().orElse(left);
  }

  @Override
  public Set<PlanColumn> getColumns() {
    return RelationalOperator.collectColumns(inputs);
  }

  @Override
  public Optional<List<PlanColumn>> getUniqueKey() {
    return RelationalOperator.concatUniqueKeys(inputs);
  }

  @Override
  public RelationalOperator applyFilter(Expr condition) {
    List<RelationalOperator> filteredInputs = new ArrayList<>(inputs);
    for (int i = 0; i < inputs.size(); i++) {
      RelationalOperator input = inputs.get(i);
      if (input.canEvaluate(condition)) {
        filteredInputs.set(i, input.applyFilter(condition));
        return new InnerJoinOperator(filteredInputs, conditions);
      }
    }
    filteredInputs.replaceAll(
        input -> input.applyFilter(Conjuncts.deriveImpliedFilter(condition, input)));
    List<Expr> allConditions = new ArrayList<>(conditions);
    allConditions.add(condition);
    return new InnerJoinOperator(filteredInputs, allConditions);
  }

  @Override
  public boolean isFiltered() {
    return inputs.stream().anyMatch(RelationalOperator::isFiltered);
  }

  /**
   * Pushes a condition with subqueries down to the input that covers it. Returns empty if there is
   * none, or if the join is likely to eliminate most rows.
   */
  public Optional<RelationalOperator> pushDownSemiJoin(Expr condition) {
    Optional<RelationalOperator> coveringInput =
        inputs.stream().filter(input -> input.canEvaluate(condition)).findFirst();
    if (coveringInput.isEmpty()
        || inputs.stream()
            .anyMatch(input -> !input.equals(coveringInput.get()) && input.isFiltered())) {
      return Optional.empty();
    }
    return Optional.of(
        replaceInput(
            coveringInput.get(),
            new ProjectOperator(coveringInput.get(), Map.of(), List.of(condition))));
  }

  public InnerJoinOperator replaceInput(RelationalOperator input, RelationalOperator replacement) {
    List<RelationalOperator> newInputs = new ArrayList<>(inputs);
    newInputs.set(inputs.indexOf(input), replacement);
    return new InnerJoinOperator(newInputs, conditions);
  }

  @Override
  public Delta compileDelta(RefreshProgram program, List<PlanColumn> outputColumns) {
    Optional<InnerJoinOperator> nestedJoin =
        new JoinNestingRule(this, program.getTypeResolver()).tryNestJoin();
    if (nestedJoin.isPresent()) {
      return nestedJoin.get().compileDelta(program, outputColumns);
    }
    Set<PlanColumn> requiredColumns =
        Sets.union(PlanColumn.collectFrom(conditions), Set.copyOf(outputColumns));
    JoinOrder joinOrder = new JoinOrder(this, program.getTypeResolver());
    // One input applies its entire delta in a single phase. A group state table supports nothing
    // else.
    int singlePhaseIndex =
        IntStream.range(0, inputs.size())
            .filter(i -> DeferredDelta.canUseGroupState(inputs.get(i), joinOrder.getLookupKeys(i)))
            .findFirst()
            .orElse(inputs.size() - 1);
    DeferredDelta deferredDelta =
        DeferredDelta.of(
            program,
            inputs.get(singlePhaseIndex),
            requiredColumns,
            joinOrder.getLookupKeys(singlePhaseIndex));
    List<IndexedRelation> inputStates = new ArrayList<>();
    List<TwoPhaseInput> twoPhaseInputs = new ArrayList<>();
    for (int i = 0; i < inputs.size(); i++) {
      if (i == singlePhaseIndex) {
        inputStates.add(deferredDelta.state());
      } else {
        Delta delta = inputs.get(i).compileConsolidatedDelta(program, requiredColumns);
        IndexedMultiset multiset =
            IndexedMultiset.of(program, inputs.get(i), delta.columns(), joinOrder.getLookupKeys(i));
        inputStates.add(multiset);
        twoPhaseInputs.add(new TwoPhaseInput(delta, multiset, joinOrder.getStepsFrom(i)));
      }
    }

    RefreshProgram.DeltaBuffer result = program.createBuffer(outputColumns);
    for (TwoPhaseInput input : twoPhaseInputs) {
      result.appendDelta(
          joinDelta(input.delta.selectRemovals(), input.steps, inputStates, outputColumns));
      input.multiset.applyRemovals(input.delta);
    }
    result.appendDelta(
        joinDelta(
            deferredDelta.delta(),
            joinOrder.getStepsFrom(singlePhaseIndex),
            inputStates,
            outputColumns));
    deferredDelta.applyAction().run();
    for (TwoPhaseInput input : twoPhaseInputs) {
      result.appendDelta(
          joinDelta(input.delta.selectAdditions(), input.steps, inputStates, outputColumns));
      input.multiset.applyAdditions(input.delta);
    }
    return result.toDelta();
  }

  /** An input whose removals and additions are applied in separate phases. */
  private record TwoPhaseInput(
      Delta delta, IndexedMultiset multiset, List<JoinOrder.JoinStep> steps) {}

  private static Delta joinDelta(
      Delta delta,
      List<JoinOrder.JoinStep> steps,
      List<IndexedRelation> inputStates,
      List<PlanColumn> outputColumns) {
    StringBuilder weight = new StringBuilder("d.w");
    StringBuilder fromClause = new StringBuilder(delta.toFromItem());
    for (JoinOrder.JoinStep step : steps) {
      String lookupSql =
          inputStates.get(step.inputIndex()).buildLookupSql(step.joinKeys(), step.conditions());
      weight.append(" * b%d.w".formatted(step.inputIndex()));
      fromClause.append(",\n    LATERAL %s b%d".formatted(lookupSql, step.inputIndex()));
    }
    return delta.selectFrom(outputColumns, weight.toString(), fromClause.toString());
  }
}
