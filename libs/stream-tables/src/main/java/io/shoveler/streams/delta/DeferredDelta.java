package io.shoveler.streams.delta;

import java.util.List;
import java.util.Set;

/**
 * An operator's delta, in which no rows cancel, and its stored state, which is unchanged until
 * {@code applyAction} runs.
 */
record DeferredDelta(Delta delta, IndexedRelation state, Runnable applyAction) {
  /**
   * Compiles the delta of {@code operator}, with a state table that is indexed by {@code
   * lookupKeys}.
   */
  static DeferredDelta of(
      RefreshProgram program,
      RelationalOperator operator,
      Set<PlanColumn> requiredColumns,
      List<LookupKey> lookupKeys) {
    if (operator instanceof AggregateOperator aggregate
        && aggregate.supportsLookupKeys(lookupKeys)) {
      return aggregate
          .createGroupState(program, aggregate.intersectColumns(requiredColumns), lookupKeys)
          .createDeferredDelta();
    }
    Delta delta = operator.compileConsolidatedDelta(program, requiredColumns);
    IndexedMultiset multiset = IndexedMultiset.of(program, operator, delta.columns(), lookupKeys);
    return new DeferredDelta(delta, multiset, () -> multiset.applyDelta(delta));
  }

  static boolean canUseGroupState(RelationalOperator operator, List<LookupKey> lookupKeys) {
    return operator instanceof AggregateOperator aggregate
        && aggregate.supportsLookupKeys(lookupKeys);
  }
}
