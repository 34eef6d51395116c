package io.shoveler.streams.delta;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Sets;
import io.shoveler.streams.sql.Expr;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The state table of an {@link AggregateOperator}. Column {@code k} holds the hash of the group
 * key, {@code k<n>} the hash of the n-th partial key, and {@code n} the group's row count. Only
 * hashes are indexed, so an update needs no index maintenance.
 */
final class GroupStateTable implements IndexedRelation {
  private final RefreshProgram program;
  private final LookupKey groupKey;
  private final List<PlanColumn> keyColumns;
  private final Set<PlanColumn> columns;
  private final List<PlanColumn> outputColumns;
  private final String tableName;
  private final List<LookupKey> partialKeys;

  /**
   * The groups that the input delta affects, each with its new values, its old values and its ctid.
   */
  private final Delta affectedGroups;

  /**
   * Declares the state table and its indexes in {@code program}.
   *
   * @param newValueSql the SQL for each column's new value, in terms of the stored group {@code s}
   *     and its delta {@code g}
   * @param sums the expressions that the columns of {@code g} sum over {@code inputDelta}
   * @param partialKeys the lookup keys that do not identify a single group
   */
  GroupStateTable(
      RefreshProgram program,
      List<PlanColumn> keyColumns,
      Map<PlanColumn, String> newValueSql,
      Map<PlanColumn, Expr> sums,
      Delta inputDelta,
      List<PlanColumn> outputColumns,
      List<LookupKey> partialKeys) {
    this.partialKeys = partialKeys;
    this.program = program;
    this.keyColumns = keyColumns;
    this.groupKey = LookupKey.of(keyColumns);
    this.columns = newValueSql.keySet();
    this.outputColumns = outputColumns;
    List<String> hashColumns =
        Stream.concat(Stream.of("k"), partialKeys.stream().map(this::getIndexColumnName)).toList();
    String definitions =
        hashColumns.stream().map(hash -> hash + " bigint, ").collect(joining())
            + PlanColumn.formatDefinitions(columns);
    tableName = program.declareTable("groups", definitions + "n bigint CHECK (n >= 0)", true);
    hashColumns.forEach(hash -> program.declareIndex(tableName, "(" + hash + ")"));
    String query =
        """
        SELECT %1$s%2$ss.place, g.k, coalesce(s.n, 0) + g.n AS n, 1 AS w
            FROM (SELECT %3$s%4$s%5$s AS k, shoveler.add(w) AS n FROM (SELECT * FROM %6$s OFFSET 0) d GROUP BY %3$s()) g
            LEFT JOIN LATERAL (SELECT ctid AS place, * FROM %7$s s WHERE s.k = g.k AND %8$s LIMIT 1) s ON true\
        """
            .formatted(
                PlanColumn.formatEach(
                    columns,
                    c ->
                        c.type().buildCastSql(requireNonNull(newValueSql.get(c)))
                            + " AS "
                            + c.toSql()),
                PlanColumn.formatEach(
                    outputColumns, c -> "s." + c.toSql() + " AS " + getOldValueAlias(c)),
                PlanColumn.formatNames(keyColumns),
                PlanColumn.formatEach(
                    sums.keySet(), c -> buildWeightedSumSql(c, requireNonNull(sums.get(c)))),
                groupKey.buildHashSql(),
                inputDelta.toFromItem(),
                tableName,
                groupKey.buildEqualitySql("s", "g"));
    Set<String> guards = Sets.union(inputDelta.guards(), Set.of(RefreshProgram.LOADING_FLAG));
    affectedGroups = new Delta(List.copyOf(columns), query, guards, false);
  }

  /**
   * Returns the weighted sum of {@code value}. Weights 1 and -1 are special cases, because they are
   * the most common and numeric multiplication is slow.
   */
  private static String buildWeightedSumSql(PlanColumn sumColumn, Expr value) {
    return (sumColumn.type().isInteger()
            ? "shoveler.add(w * (%s)) AS %s"
            : "sum(CASE w WHEN 1 THEN %1$s WHEN -1 THEN -(%1$s) ELSE w * (%1$s) END) AS %2$s")
        .formatted(value.toSql(), sumColumn.toSql());
  }

  private static String getOldValueAlias(PlanColumn column) {
    return "old_" + column.toSql();
  }

  private String getIndexColumnName(LookupKey partialKey) {
    return "k" + partialKeys.indexOf(partialKey);
  }

  @Override
  public String buildLookupSql(JoinKeys joinKeys, List<Expr> conditions) {
    boolean usesPartialKey = partialKeys.contains(joinKeys.indexKey());
    return "(SELECT %s1::int8 AS w, k AS h FROM %s b WHERE b.%s = %s%s OFFSET 0)"
        .formatted(
            PlanColumn.formatNames(columns),
            tableName,
            usesPartialKey ? getIndexColumnName(joinKeys.indexKey()) : "k",
            (usesPartialKey ? joinKeys.probeKey() : joinKeys.getProbeKeyFor(keyColumns))
                .buildProbeHashSql(),
            conditions.stream().map(c -> " AND (" + c.toSql() + ")").collect(joining()));
  }

  /**
   * Writes the affected groups and, in the same statement, emits the old and the new row of each.
   */
  Delta applyAndEmitDelta() {
    RefreshProgram.DeltaBuffer result = program.createBuffer(outputColumns);
    result.assignDelta(
        buildUpdateDeleteSql(affectedGroups) + ",\n  inserted AS (" + buildInsertSql() + ")\n",
        buildOutputDelta(affectedGroups, "c d"));
    return result.toDelta(outputColumns.containsAll(keyColumns));
  }

  /** Like {@link #applyAndEmitDelta}, but defers the write. */
  DeferredDelta createDeferredDelta() {
    Map<String, String> extraColumns = new LinkedHashMap<>();
    outputColumns.forEach(
        column -> extraColumns.put(getOldValueAlias(column), column.type().toDefinitionSql()));
    extraColumns.put("place", "tid");
    extraColumns.put("k", "bigint");
    extraColumns.put("n", "bigint");
    Delta materializedGroups = program.materializeDelta(affectedGroups, extraColumns);
    return new DeferredDelta(
        buildOutputDelta(materializedGroups, materializedGroups.toFromItem()),
        this,
        () ->
            program.addStatement(
                materializedGroups,
                buildUpdateDeleteSql(materializedGroups) + "\n" + buildInsertSql()));
  }

  private String buildKeepCondition() {
    return keyColumns.isEmpty() ? "true" : "d.n <> 0";
  }

  private String buildUpdateDeleteSql(Delta groups) {
    String assignments =
        PlanColumn.formatEach(
            Sets.filter(columns, c -> !keyColumns.contains(c) || !c.type().exact()),
            c -> c.toSql() + " = d." + c.toSql());
    return RefreshProgram.buildUpdateDeleteCte(
        tableName, groups.sql(), assignments + "n = d.n", buildKeepCondition());
  }

  private String buildInsertSql() {
    return "INSERT INTO %s SELECT k, %s%sn FROM c d WHERE place IS NULL AND %s%s"
        .formatted(
            tableName,
            partialKeys.stream()
                .map(partialKey -> partialKey.buildHashSql() + ", ")
                .collect(joining()),
            PlanColumn.formatNames(columns),
            buildKeepCondition(),
            program.buildClusteringClause("k"));
  }

  private Delta buildOutputDelta(Delta groups, String fromItem) {
    return groups.deriveDelta(
        outputColumns,
        """
        SELECT %1$s1::int8 AS w FROM %5$s WHERE %2$s AND (place IS NULL OR NOT (%3$s))
            UNION ALL SELECT %4$s-1 FROM %5$s WHERE place IS NOT NULL AND NOT (%2$s AND %3$s)\
        """
            .formatted(
                PlanColumn.formatNames(outputColumns),
                buildKeepCondition(),
                PlanColumn.buildIdenticalCondition(
                    outputColumns, GroupStateTable::getOldValueAlias),
                PlanColumn.formatEach(outputColumns, GroupStateTable::getOldValueAlias),
                fromItem));
  }
}
