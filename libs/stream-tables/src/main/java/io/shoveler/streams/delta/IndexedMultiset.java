package io.shoveler.streams.delta;

import static java.util.stream.Collectors.joining;

import io.shoveler.streams.sql.Expr;
import io.shoveler.streams.sql.LimitClause;
import io.shoveler.streams.sql.SortKey;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A state table that stores a relation as an indexed multiset. Column {@code k<n>} holds the hash
 * of the n-th lookup key, {@code h} the hash of the entire row, {@code r<n>} the value for the n-th
 * {@link InequalityBound}, and {@code w} the weight.
 */
final class IndexedMultiset implements IndexedRelation {
  // A B-tree entry holds about 2,700 bytes.
  private static final int MAX_SORT_KEY_BYTES = 2000;

  private final RefreshProgram program;
  private final List<PlanColumn> columns;
  private final List<LookupKey> keys;
  private final List<SortKey> order;
  private final List<InequalityBound> bounds;
  private final DuplicateStrategy duplicateStrategy;

  /** Maps the name of each column that exists only for lookups to the SQL for its value. */
  private final Map<String, String> derivedColumns = new LinkedHashMap<>();

  private final String tableName;

  static IndexedMultiset of(
      RefreshProgram program,
      RelationalOperator operator,
      List<PlanColumn> columns,
      List<LookupKey> keys) {
    return of(program, operator, columns, keys, List.of());
  }

  static IndexedMultiset of(
      RefreshProgram program,
      RelationalOperator operator,
      List<PlanColumn> columns,
      List<LookupKey> keys,
      List<InequalityBound> bounds) {
    // Rows are loaded and deleted by the first key, so that key should cluster the rows that change
    // together.
    List<LookupKey> sortedKeys =
        keys.stream().sorted(Comparator.comparing(key -> !key.clustersRowsOf(operator))).toList();
    return new IndexedMultiset(
        program,
        columns,
        sortedKeys,
        List.of(),
        bounds,
        DuplicateStrategy.of(operator, columns, sortedKeys));
  }

  /**
   * Creates a multiset grouped by {@code key}. If {@code order} is not empty, an index returns the
   * first rows of each group.
   */
  static IndexedMultiset createGrouped(
      RefreshProgram program,
      List<PlanColumn> columns,
      LookupKey key,
      List<SortKey> order,
      DuplicateStrategy duplicateStrategy) {
    return new IndexedMultiset(program, columns, List.of(key), order, List.of(), duplicateStrategy);
  }

  private IndexedMultiset(
      RefreshProgram program,
      List<PlanColumn> columns,
      List<LookupKey> keys,
      List<SortKey> order,
      List<InequalityBound> bounds,
      DuplicateStrategy duplicateStrategy) {
    this.program = program;
    this.columns = columns;
    this.keys = keys.stream().filter(key -> !key.isEmpty()).distinct().toList();
    this.order = order;
    this.bounds = bounds;
    this.duplicateStrategy = duplicateStrategy;
    for (LookupKey key : this.keys) {
      derivedColumns.put(getIndexColumnName(key), key.buildHashSql());
    }
    derivedColumns.put(
        "h",
        LookupKey.buildRecordHashSql(
            columns.stream().map(column -> column.type().buildCanonicalSql(column.toSql()))));
    if (!order.isEmpty()) {
      String sizeSql =
          "pg_column_size(ROW(%s))".formatted(formatSortKeys(key -> key.value().toSql()));
      String caseTemplate = "CASE WHEN " + sizeSql + " %s " + MAX_SORT_KEY_BYTES + " THEN %s END";
      derivedColumns.put("narrow", caseTemplate.formatted("<=", keys.getFirst().buildHashSql()));
      derivedColumns.put("wide", caseTemplate.formatted(">", keys.getFirst().buildHashSql()));
    }
    StringBuilder definitions = new StringBuilder();
    derivedColumns.keySet().forEach(name -> definitions.append(name).append(" bigint, "));
    for (InequalityBound bound : bounds) {
      derivedColumns.put(getIndexColumnName(bound), bound.outerValueSql());
      definitions.append(getIndexColumnName(bound)).append(" float8, ");
    }
    tableName =
        program.declareTable(
            "bag",
            definitions + PlanColumn.formatDefinitions(columns) + "w bigint CHECK (w > 0)",
            duplicateStrategy != DuplicateStrategy.SEPARATE_ROWS);
    createIndexes();
  }

  private void createIndexes() {
    program.declareIndex(tableName, "(" + getPrimaryIndexColumns() + ")");
    keys.stream()
        .skip(1)
        .forEach(key -> program.declareIndex(tableName, "(" + getIndexColumnName(key) + ")"));
    bounds.forEach(bound -> program.declareIndex(tableName, "(" + getIndexColumnName(bound) + ")"));
    if (!order.isEmpty()) {
      program.declareIndex(
          tableName, "(narrow, " + formatSortKeys(SortKey::toSql) + ") WHERE narrow IS NOT NULL");
      program.declareIndex(tableName, "(wide) WHERE wide IS NOT NULL");
    }
  }

  private String getPrimaryIndexColumns() {
    return keys.isEmpty()
        ? "h"
        : duplicateStrategy == DuplicateStrategy.UNIQUE_KEY ? "k0" : "k0, h";
  }

  List<PlanColumn> getColumns() {
    return columns;
  }

  /** Applies {@code delta}, which must be consolidated. */
  void applyDelta(Delta delta) {
    if (duplicateStrategy == DuplicateStrategy.UNIQUE_KEY) {
      upsertByKey(delta);
    } else if (duplicateStrategy == DuplicateStrategy.WEIGHTED) {
      updateWeights(delta);
    } else {
      applyRemovals(delta);
      applyAdditions(delta);
    }
  }

  /** Applies the negative-weight rows of a consolidated delta. */
  void applyRemovals(Delta delta) {
    Delta rows = delta.selectRemovals();
    if (duplicateStrategy == DuplicateStrategy.WEIGHTED) {
      updateWeights(rows);
      return;
    }
    program.addStatement(
        rows,
        "DELETE FROM %s WHERE ctid = ANY (ARRAY(SELECT place FROM %s, LATERAL (%s LIMIT -d.w) b))"
            .formatted(tableName, withDerivedColumns(rows.toFromItem()), buildIdenticalRowsSql()));
  }

  /** Applies the positive-weight rows of a consolidated delta. */
  void applyAdditions(Delta delta) {
    Delta rows = delta.selectAdditions();
    if (duplicateStrategy == DuplicateStrategy.WEIGHTED) {
      updateWeights(rows);
      return;
    }
    String weightSql =
        duplicateStrategy == DuplicateStrategy.UNIQUE_KEY ? "1" : "least(generate_series(1, w), 1)";
    program.addStatement(rows, buildInsertSql(weightSql, withDerivedColumns(rows.toFromItem())));
  }

  private void updateWeights(Delta delta) {
    updateWeights(delta, buildStoredRowJoinSql(delta));
  }

  private void updateWeights(Delta delta, String lookupSql) {
    mergeRows(delta, lookupSql, "w = d.w + had", "w + had", "d.w + had <> 0");
  }

  /**
   * Applies a delta by unique key. Each key has at most one old and one new row, and the new row
   * takes precedence.
   */
  private void upsertByKey(Delta delta) {
    String key = Expr.join(",", keys.getFirst().values()).toSql();
    String latestRowsSql =
        "(SELECT DISTINCT ON (%1$s) * FROM %2$s ORDER BY %1$s, w DESC) d"
            .formatted(key, delta.toFromItem());
    String lookupSql =
        "SELECT d.*, b.place FROM %s\n    LEFT JOIN LATERAL (SELECT ctid AS place FROM %s b WHERE b.k0 = d.k0 AND %s LIMIT 1) b ON true"
            .formatted(
                withDerivedColumns(latestRowsSql),
                tableName,
                keys.getFirst().buildEqualitySql("b", "d"));
    String assignments =
        Stream.concat(derivedColumns.keySet().stream(), columns.stream().map(PlanColumn::toSql))
            .map(name -> name + " = d." + name)
            .collect(joining(", "));
    mergeRows(delta, lookupSql, assignments, "w", "d.w > 0");
  }

  /**
   * Updates, deletes or inserts the rows of {@code lookupSql}, whose column {@code place} is the
   * ctid of the stored row, or NULL if there is none.
   */
  private void mergeRows(
      Delta delta, String lookupSql, String assignments, String weightSql, String keepCondition) {
    program.addStatement(
        delta,
        RefreshProgram.buildUpdateDeleteCte(tableName, lookupSql, assignments, keepCondition)
            + "\n"
            + buildInsertSql(weightSql, "c WHERE place IS NULL"));
  }

  private String buildInsertSql(String weightSql, String clauses) {
    return "INSERT INTO %s SELECT %s, %s%s FROM %s%s"
        .formatted(
            tableName,
            String.join(", ", derivedColumns.keySet()),
            PlanColumn.formatNames(columns),
            weightSql,
            clauses,
            program.buildClusteringClause(getPrimaryIndexColumns()));
  }

  /**
   * Maintains row weights for a consumer with set semantics. The returned delta has only the rows
   * whose stored weight changes from or to zero.
   */
  static DeferredDelta createDistinctDelta(RefreshProgram program, Delta delta, LookupKey key) {
    IndexedMultiset multiset =
        createGrouped(program, delta.columns(), key, List.of(), DuplicateStrategy.WEIGHTED);
    Map<String, String> extraColumns = new LinkedHashMap<>();
    multiset.derivedColumns.keySet().forEach(name -> extraColumns.put(name, "bigint"));
    extraColumns.put("place", "tid");
    extraColumns.put("had", "bigint");
    Delta consolidatedDelta = delta.consolidated() ? delta : delta.consolidateWeights();
    Delta matchedDelta =
        program.materializeDelta(
            delta.deriveDelta(multiset.columns, multiset.buildStoredRowJoinSql(consolidatedDelta)),
            extraColumns);
    return new DeferredDelta(
        matchedDelta.filterRows("had IN (0, -w)").projectColumns(multiset.columns),
        multiset,
        () -> multiset.updateWeights(matchedDelta, matchedDelta.sql()));
  }

  private String buildStoredRowJoinSql(Delta delta) {
    return "SELECT d.*, b.place, coalesce(b.w, 0) AS had FROM %s\n    LEFT JOIN LATERAL (%s LIMIT 1) b ON true"
        .formatted(withDerivedColumns(delta.toFromItem()), buildIdenticalRowsSql());
  }

  private String withDerivedColumns(String fromItem) {
    StringJoiner selectList = new StringJoiner(", ");
    derivedColumns.forEach((name, sql) -> selectList.add(sql + " AS " + name));
    return "(SELECT *, " + selectList + " FROM " + fromItem + ") d";
  }

  private String buildIdenticalRowsSql() {
    return "SELECT ctid AS place, w FROM %s b WHERE %sb.h = d.h AND %s"
        .formatted(
            tableName,
            keys.isEmpty() ? "" : "b.k0 = d.k0 AND ",
            PlanColumn.buildIdenticalCondition(columns, c -> "b." + c.toSql()));
  }

  /** {@inheritDoc} The subquery also returns each row's ctid as {@code place}. */
  @Override
  public String buildLookupSql(JoinKeys joinKeys, List<Expr> conditions) {
    StringJoiner where = new StringJoiner(" AND ").add("true");
    if (!joinKeys.indexKey().isEmpty()) {
      where.add(
          "b."
              + getIndexColumnName(joinKeys.indexKey())
              + " = "
              + joinKeys.probeKey().buildProbeHashSql());
    }
    conditions.forEach(condition -> where.add("(" + condition.toSql() + ")"));
    return buildFilteredRowsSql(where.toString());
  }

  /**
   * Like {@link #buildLookupSql}, for the rows whose value for {@code bound} is between {@code low}
   * and {@code high} of row {@code d}.
   */
  String buildRangeLookupSql(InequalityBound bound) {
    return buildFilteredRowsSql("b." + getIndexColumnName(bound) + " BETWEEN d.low AND d.high");
  }

  private String buildFilteredRowsSql(String where) {
    return "(SELECT %sb.w, b.h, b.ctid AS place FROM %s b WHERE %s OFFSET 0)"
        .formatted(PlanColumn.formatNames(columns), tableName, where);
  }

  /**
   * Returns a subquery for the rows in the group of outer row {@code g}, by the multiset's only
   * key.
   */
  String buildGroupRowsSql() {
    return buildGroupLookupSql(keys.isEmpty() ? "" : "k0", "ORDER BY b.h");
  }

  /** Like {@link #buildGroupRowsSql}, but omits the rows that cannot be within {@code limit}. */
  String buildTopRowsSql(LimitClause limit) {
    String limitSql =
        "ORDER BY " + formatSortKeys(SortKey::toSql) + " " + limit.withOffsetRowsIncluded().toSql();
    return "("
        + buildGroupLookupSql("narrow", limitSql)
        + " UNION ALL "
        + buildGroupLookupSql("wide", limitSql)
        + ")";
  }

  private String buildGroupLookupSql(String hashColumn, String trailingClauses) {
    LookupKey key = keys.isEmpty() ? LookupKey.of(List.of()) : keys.getFirst();
    return "(SELECT %sb.w FROM %s b WHERE %s%s %s)"
        .formatted(
            PlanColumn.formatNames(columns),
            tableName,
            hashColumn.isEmpty()
                ? ""
                : "b." + hashColumn + " = " + key.qualifyWith("g").buildHashSql() + " AND ",
            key.buildEqualitySql("b", "g"),
            trailingClauses);
  }

  /** Returns FROM items that repeat each row of {@code subquery} as many times as its weight. */
  static String expandWeights(String subquery) {
    return subquery + " r, generate_series(1, r.w) copies";
  }

  private String getIndexColumnName(LookupKey key) {
    return "k" + keys.indexOf(key);
  }

  private String getIndexColumnName(InequalityBound bound) {
    return "r" + bounds.indexOf(bound);
  }

  private String formatSortKeys(Function<SortKey, String> sql) {
    return order.stream().map(sql).collect(joining(", "));
  }
}
