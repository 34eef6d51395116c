package io.shoveler.streams.delta;

import java.util.List;
import java.util.Optional;

/** How a {@link IndexedMultiset} stores identical rows. */
enum DuplicateStrategy {
  /** Stores each distinct row once, with its multiplicity as the weight. */
  WEIGHTED,
  /** Stores each duplicate with weight 1, which is faster when duplicates are rare. */
  SEPARATE_ROWS,
  /** The first key is unique, so a row can be updated in place without index maintenance. */
  UNIQUE_KEY;

  static DuplicateStrategy of(
      RelationalOperator operator, List<PlanColumn> columns, List<LookupKey> keys) {
    Optional<LookupKey> firstKey = keys.stream().filter(key -> !key.isEmpty()).findFirst();
    if (firstKey.filter(key -> key.isUniqueIn(operator)).isPresent()) {
      return UNIQUE_KEY;
    }
    return operator.hasFewDuplicates(columns) ? SEPARATE_ROWS : WEIGHTED;
  }
}
