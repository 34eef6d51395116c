package io.shoveler.source.postgres;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.shoveler.core.Sql;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.source.postgres.catalog.CatalogColumn;
import io.shoveler.source.postgres.catalog.CatalogTable;
import io.shoveler.source.postgres.catalog.PostgresCatalog;
import io.shoveler.source.postgres.catalog.TableSchemaState;
import io.shoveler.source.postgres.wal.TextTuple;
import io.shoveler.source.records.RelationSchema;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Evaluates, on the source, the generated columns that pgoutput omits: virtual columns and, before
 * Postgres 18, stored ones too. Generation expressions are immutable, so each result equals the
 * value that the row had.
 *
 * @param columns the columns in the WAL and the computed columns, in table order
 * @param walColumnNumbers the attribute numbers of the columns in WAL tuples
 */
record GeneratedColumnEvaluator(
    PostgresConnection database,
    CatalogTable table,
    List<RelationSchema.RelationColumn> columns,
    List<Integer> walColumnNumbers,
    List<CatalogColumn> computedColumns,
    List<Integer> keyColumnNumbers) {

  static Optional<GeneratedColumnEvaluator> of(
      PostgresCatalog catalog,
      CatalogTable table,
      TableSchemaState schemaState,
      List<RelationSchema.RelationColumn> walColumns,
      List<Integer> keyColumnNumbers) {
    List<Integer> walColumnNumbers =
        walColumns.stream().map(RelationSchema.RelationColumn::number).toList();
    Set<String> walColumnNames =
        walColumns.stream().map(RelationSchema.RelationColumn::name).collect(toSet());
    List<CatalogColumn> computedColumns =
        table.columns().stream()
            .filter(column ->
                column.expression() != null
                    && !walColumnNumbers.contains(column.number())
                    && !walColumnNames.contains(column.name())
                    && schemaState.findColumn(column.number()).isPresent())
            .toList();
    List<RelationSchema.RelationColumn> columns =
        Stream.concat(
                walColumns.stream(),
                computedColumns.stream()
                    .map(column -> RelationSchema.RelationColumn.of(column, catalog)))
            .sorted(Comparator.comparingInt(RelationSchema.RelationColumn::number))
            .toList();
    return computedColumns.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new GeneratedColumnEvaluator(
                catalog.getDatabase(),
                table,
                columns,
                walColumnNumbers,
                computedColumns,
                keyColumnNumbers));
  }

  /**
   * Returns {@code row} extended with the computed columns.
   *
   * @param isFullRow false for an old row that contains only its key, from which nothing can be
   *     computed
   */
  TextTuple addGeneratedValues(TextTuple row, boolean isFullRow) {
    Map<Integer, String> values = isFullRow ? evaluateExpressions(row) : Map.of();
    @Nullable String[] allValues = new String[columns.size()];
    List<Integer> unchangedIndexes = new ArrayList<>();
    for (int i = 0; i < allValues.length; i++) {
      int tupleIndex = walColumnNumbers.indexOf(columns.get(i).number());
      allValues[i] =
          tupleIndex < 0 ? values.get(columns.get(i).number()) : row.values()[tupleIndex];
      if (row.unchangedIndexes().contains(tupleIndex)) {
        unchangedIndexes.add(i);
      }
    }
    return new TextTuple(allValues, unchangedIndexes);
  }

  private Map<Integer, String> evaluateExpressions(TextTuple row) {
    List<@Nullable Object> parameters = new ArrayList<>();
    StringJoiner inputs = new StringJoiner(", ");
    for (CatalogColumn column : table.columns()) {
      String escapedName = column.name().replace("\"", "\"\"");
      if (column.expression() == null
          && computedColumns.stream()
              .anyMatch(generatedColumn ->
                  requireNonNull(generatedColumn.expression()).contains(escapedName))) {
        inputs.add(
            buildInputSql(column, row, parameters) + " AS " + Sql.quoteIdentifier(column.name()));
      }
    }
    String selectList =
        computedColumns.stream()
            .map(column ->
                "("
                    + Sql.escapeQuestionMarks(requireNonNull(column.expression()))
                    + ")::"
                    + column.castTypeSql())
            .collect(joining(", "));
    Map<Integer, String> values = new HashMap<>();
    database
        .newBatch()
        .addQuery(
            "SELECT " + selectList + " FROM (SELECT " + inputs + ") t",
            result -> {
              for (int i = 0; i < computedColumns.size(); i++) {
                values.put(computedColumns.get(i).number(), result.getString(i + 1));
              }
            },
            parameters.toArray())
        .execute();
    return values;
  }

  /**
   * Returns the SQL expression for the value of {@code column}. An unchanged TOAST value is read
   * from the table; if it has changed since, a later event corrects the result.
   */
  private String buildInputSql(
      CatalogColumn column, TextTuple row, List<@Nullable Object> parameters) {
    int tupleIndex = walColumnNumbers.indexOf(column.number());
    if (!row.unchangedIndexes().contains(tupleIndex)) {
      parameters.add(tupleIndex < 0 ? column.missingValue() : row.values()[tupleIndex]);
      return "?::text::" + column.castTypeSql();
    }
    StringJoiner condition = new StringJoiner(" AND ").add("true");
    keyColumnNumbers.forEach(columnNumber ->
        table
            .findColumn(columnNumber)
            .ifPresent(keyColumn ->
                condition.add(
                    Sql.quoteIdentifier(keyColumn.name())
                        + " = "
                        + buildInputSql(keyColumn, row, parameters))));
    return "(SELECT "
        + Sql.quoteIdentifier(column.name())
        + " FROM "
        + table.toRelationSql()
        + " WHERE "
        + condition
        + " LIMIT 1)";
  }
}
