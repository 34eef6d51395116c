package io.shoveler.streams.delta;

import static java.util.stream.Collectors.joining;

import io.shoveler.streams.sql.Expr;
import io.shoveler.streams.sql.SqlTerm;
import io.shoveler.streams.sql.SqlWord;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The expressions by which state rows are looked up. They are indexed as one bigint hash, so that
 * keys of any type and width fit in a B-tree and each lookup matches exactly one index. Every hash
 * match is then rechecked against the values.
 */
record LookupKey(List<Expr> values, List<ValueType> types) {
  static LookupKey of(List<PlanColumn> columns) {
    return new LookupKey(
        PlanColumn.toExprs(columns), columns.stream().map(PlanColumn::type).toList());
  }

  boolean isEmpty() {
    return values.isEmpty();
  }

  /** Returns whether no two rows of {@code operator} have equal values for this key. */
  boolean isUniqueIn(RelationalOperator operator) {
    List<Expr> strippedValues = values.stream().map(Expr::stripParentheses).toList();
    return !isEmpty()
        && types.stream().allMatch(ValueType::exact)
        && operator
            .getUniqueKey()
            .filter(key -> strippedValues.containsAll(PlanColumn.toExprs(key)))
            .isPresent();
  }

  /** Estimates whether the rows with equal values for this key are few and change together. */
  boolean clustersRowsOf(RelationalOperator operator) {
    return operator.hasFewDuplicates(PlanColumn.collectFrom(values));
  }

  /**
   * Returns the hash for a join probe, which is NULL if any value is NULL and so matches nothing.
   */
  String buildProbeHashSql() {
    if (isSingleInteger()) {
      return "(" + values.getFirst().toSql() + ")::int8";
    }
    return "CASE WHEN num_nulls(%s) = 0 THEN %s END"
        .formatted(Expr.join(",", values).toSql(), buildHashSql());
  }

  /**
   * Returns the hash for stored rows and group lookups. A single integer is its own hash, which
   * preserves index locality.
   */
  String buildHashSql() {
    if (isSingleInteger()) {
      return "coalesce((%s)::int8, '%d')".formatted(values.getFirst().toSql(), Long.MIN_VALUE);
    }
    return buildRecordHashSql(
        IntStream.range(0, values.size())
            .mapToObj(i -> types.get(i).buildHashableSql(values.get(i).toSql()))
            .flatMap(Optional::stream));
  }

  /** Returns this key with its columns qualified by {@code alias}. */
  LookupKey qualifyWith(String alias) {
    UnaryOperator<SqlTerm> qualify =
        term -> term instanceof PlanColumn ? new SqlWord(alias + "." + term.toSql()) : term;
    return new LookupKey(values.stream().map(value -> value.mapLeaves(qualify)).toList(), types);
  }

  /**
   * Returns a SQL condition that is true if rows {@code leftAlias} and {@code rightAlias} are in
   * the same group.
   */
  String buildEqualitySql(String leftAlias, String rightAlias) {
    StringJoiner conjunction = new StringJoiner(" AND ").add("true");
    for (int i = 0; i < values.size(); i++) {
      conjunction.add(
          (types.get(i).exact() ? "%s IS NOT DISTINCT FROM %s" : "record_eq(ROW(%s), ROW(%s))")
              .formatted(
                  qualifyWith(leftAlias).values.get(i).toSql(),
                  qualifyWith(rightAlias).values.get(i).toSql()));
    }
    return conjunction.toString();
  }

  static String buildRecordHashSql(Stream<String> values) {
    return values.collect(joining(", ", "hash_record_extended(ROW(", "), 0)"));
  }

  private boolean isSingleInteger() {
    return types.size() == 1 && types.getFirst().isInteger();
  }
}
