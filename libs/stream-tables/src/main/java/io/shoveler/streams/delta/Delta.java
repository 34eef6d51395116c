package io.shoveler.streams.delta;

import com.google.common.collect.Sets;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/**
 * The change of a relation, as a multiset of rows with weight {@code w}: negative for removed rows
 * and positive for added rows. No operator emits a row that exists neither before nor after the
 * refresh, so no expression can fail on such a row.
 *
 * @param sql a query that returns {@code columns} in order, followed by the weight
 * @param guards PL/pgSQL conditions; the delta is empty unless at least one is true
 * @param consolidated whether the rows are materialized and no two of them are identical
 */
public record Delta(
    List<PlanColumn> columns, String sql, Set<String> guards, boolean consolidated) {
  /** Returns the query as a FROM item with alias {@code d}. */
  public String toFromItem() {
    return "(" + sql + ") d";
  }

  public Delta selectRemovals() {
    return filterBySign("w < 0", RefreshProgram.ADDS_FLAG_SUFFIX);
  }

  public Delta selectAdditions() {
    return filterBySign("w > 0", RefreshProgram.REMOVES_FLAG_SUFFIX);
  }

  private Delta filterBySign(String condition, String oppositeFlagSuffix) {
    Set<String> relevantGuards =
        Sets.filter(guards, guard -> !(consolidated && guard.endsWith(oppositeFlagSuffix)));
    return new Delta(columns, filterRows(condition).sql, Set.copyOf(relevantGuards), consolidated);
  }

  Delta filterRows(String condition) {
    return new Delta(
        columns, "SELECT * FROM " + toFromItem() + " WHERE " + condition, guards, consolidated);
  }

  /**
   * Returns a delta for {@code query} with the same guards. {@code query} must be empty whenever
   * this delta is.
   */
  Delta deriveDelta(Collection<PlanColumn> outputs, String query) {
    return new Delta(List.copyOf(outputs), query, guards, false);
  }

  /**
   * Derives a delta that selects {@code outputs} and {@code weightSql} from {@code clauses}, which
   * start with a FROM item.
   */
  Delta selectFrom(Collection<PlanColumn> outputs, String weightSql, String clauses) {
    return deriveDelta(
        outputs, "SELECT " + PlanColumn.formatNames(outputs) + weightSql + " AS w FROM " + clauses);
  }

  Delta projectColumns(Collection<PlanColumn> outputs) {
    return selectFrom(outputs, "w", toFromItem());
  }

  /** Returns the multiset sum of this delta and {@code other}, which must have the same columns. */
  Delta unionAll(Delta other) {
    return new Delta(
        columns,
        "(" + sql + ") UNION ALL (" + other.sql + ")",
        Sets.union(guards, other.guards).immutableCopy(),
        false);
  }

  /** Sums the weights of identical rows, and omits the rows whose sum is zero. */
  public Delta consolidateWeights() {
    Function<PlanColumn, String> canonicalSql =
        column -> column.type().buildCanonicalSql("d." + column.toSql());
    return deriveDelta(
        columns,
        "SELECT %sw FROM (SELECT %sshoveler.add(w) AS w FROM %s GROUP BY %s() HAVING shoveler.add(w) <> 0) d"
            .formatted(
                PlanColumn.formatEach(
                    columns, c -> c.type().buildCastSql(c.toSql()) + " AS " + c.toSql()),
                PlanColumn.formatEach(columns, c -> canonicalSql.apply(c) + " AS " + c.toSql()),
                toFromItem(),
                PlanColumn.formatEach(columns, canonicalSql)));
  }
}
