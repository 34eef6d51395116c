package io.shoveler.ducklake.parquet;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.shoveler.core.ColumnType;
import io.shoveler.core.Temporals;
import io.shoveler.core.TypeKind;
import io.shoveler.ducklake.types.DuckDbValues;
import io.shoveler.ducklake.types.LakeColumn;
import io.shoveler.ducklake.types.StorageKind;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.ObjIntConsumer;
import org.duckdb.DuckDBAppender;
import org.jspecify.annotations.Nullable;

/** Transfers rows to and from DuckDB, where columns are named by {@link LakeColumn#getAlias}. */
public final class DuckDbRows {
  private DuckDbRows() {}

  /**
   * Loads rows into a temporary table, and returns a query that selects them in order. Values
   * beyond {@code columns} are ignored.
   */
  public static String stageRows(
      DuckDbSession session, List<LakeColumn> columns, List<@Nullable Object[]> rows) {
    ColumnType[] types = columns.stream().map(LakeColumn::type).toArray(ColumnType[]::new);
    StorageKind[] kinds = Arrays.stream(types).map(StorageKind::of).toArray(StorageKind[]::new);
    String tableName =
        session.createStagingTable(
            columns.stream()
                .map(column ->
                    column.getAlias()
                        + " "
                        + (isStagedAsText(column.type()) ? "varchar" : column.getDuckDbType()))
                .collect(joining(", ")),
            appender -> {
              for (@Nullable Object[] row : rows) {
                appender.beginRow();
                for (int i = 0; i < types.length; i++) {
                  appendValue(appender, kinds[i], types[i], row[i]);
                }
                appender.endRow();
              }
            });
    return columns.stream()
        .map(column ->
            isStagedAsText(column.type())
                ? "%1$s::%2$s AS %1$s".formatted(column.getAlias(), column.getDuckDbType())
                : column.getAlias())
        .collect(joining(", ", "SELECT ", " FROM " + tableName));
  }

  /**
   * Stages rows like {@link #stageRows}, and returns a query that converts them to {@code
   * targetColumns} of another schema version.
   */
  public static String stageAndConvertRows(
      DuckDbSession session,
      List<LakeColumn> sourceColumns,
      List<@Nullable Object[]> rows,
      List<LakeColumn> targetColumns) {
    Set<Long> sourceColumnIds = sourceColumns.stream().map(LakeColumn::id).collect(toSet());
    return targetColumns.stream()
        .map(column ->
            "(%s)::%s AS %s"
                .formatted(
                    sourceColumnIds.contains(column.id())
                        ? column.getAlias()
                        : column.getDefaultLiteral(),
                    column.getDuckDbType(),
                    column.getAlias()))
        .collect(
            joining(", ", "SELECT ", " FROM (" + stageRows(session, sourceColumns, rows) + ")"));
  }

  /** Streams the rows of {@code query}, each with its {@link FileScanQueries#SCAN_ROW_NUMBER}. */
  public static void readRows(
      DuckDbSession session,
      List<LakeColumn> columns,
      String query,
      ObjIntConsumer<@Nullable Object[]> rowConsumer) {
    String selectList =
        columns.stream().map(DuckDbRows::buildSelectExpression).collect(joining(", "));
    session.queryRows(
        "SELECT %s, %s FROM (%s)".formatted(selectList, FileScanQueries.SCAN_ROW_NUMBER, query),
        result -> {
          @Nullable Object[] row = new Object[columns.size()];
          for (int i = 0; i < row.length; i++) {
            row[i] = readValue(columns.get(i).type(), result, i + 1);
          }
          rowConsumer.accept(row, result.getInt(row.length + 1));
        });
  }

  private static boolean isStagedAsText(ColumnType type) {
    return type.kind() == TypeKind.ARRAY || type.kind() == TypeKind.OTHER;
  }

  private static void appendValue(
      DuckDBAppender appender, StorageKind kind, ColumnType type, @Nullable Object value)
      throws SQLException {
    if (value == null) {
      appender.appendNull();
      return;
    }
    var _ =
        switch (kind) {
          case BOOLEAN -> appender.append((boolean) value);
          case INT16 -> appender.append(((Long) value).shortValue());
          case INT32 -> appender.append(((Long) value).intValue());
          case INT64 -> appender.append((long) value);
          case FLOAT32 -> appender.append((float) value);
          case FLOAT64 -> appender.append((double) value);
          case NUMERIC ->
              appender.append(
                  ((BigDecimal) value).setScale(type.getScale(), RoundingMode.UNNECESSARY));
          case BYTES -> appender.append((byte[]) value);
          case UUID -> appender.append((UUID) value);
          case DATE -> appender.appendEpochDays(DuckDbValues.toUnixDays((Long) value));
          case TIME -> appender.appendDayMicros((Long) value);
          case TIMESTAMP, TIMESTAMPTZ ->
              appender.appendEpochMicros(DuckDbValues.toUnixMicros((Long) value));
          case ARRAY -> appender.append(DuckDbValues.formatValue(type, value));
          case TEXT, JSON, OTHER -> appender.append((String) value);
        };
  }

  /**
   * Returns the select-list expression for a column. It bypasses the driver's temporal conversions,
   * which depend on the JVM's time zone and lose extreme values.
   */
  private static String buildSelectExpression(LakeColumn column) {
    return switch (StorageKind.of(column.type())) {
      case BOOLEAN, FLOAT32, FLOAT64, NUMERIC, BYTES -> column.getAlias();
      case INT16, INT32, INT64 -> column.getAlias() + "::bigint";
      case DATE ->
          buildPostgresEpochSql(
              column.getAlias(), "(%s - DATE '1970-01-01')", Temporals.UNIX_EPOCH_OFFSET_DAYS);
      case TIMESTAMP, TIMESTAMPTZ ->
          buildPostgresEpochSql(
              column.getAlias(), "epoch_us(%s)", Temporals.UNIX_EPOCH_OFFSET_MICROS);
      case ARRAY ->
          column.type().getInnerType().kind() == TypeKind.TIMESTAMPTZ
              ? "list_transform("
                  + column.getAlias()
                  + ", lambda t: "
                  + buildTimestampTzTextSql("t")
                  + ")::varchar"
              : column.getAlias() + "::varchar";
      case UUID, TIME, TEXT, JSON, OTHER -> column.getAlias() + "::varchar";
    };
  }

  /**
   * Returns SQL that converts a date or timestamp to the epoch and infinity values of {@link
   * Temporals}.
   */
  private static String buildPostgresEpochSql(
      String expression, String unixEpochTemplate, long epochOffset) {
    return "(CASE WHEN NOT isinf(%1$s) THEN %2$s - %3$s WHEN %1$s = 'infinity' THEN %4$s WHEN %1$s = '-infinity' THEN %5$s END)::bigint"
        .formatted(
            expression,
            unixEpochTemplate.formatted(expression),
            epochOffset,
            Temporals.INFINITY,
            Temporals.MINUS_INFINITY);
  }

  /**
   * Returns SQL that formats a timestamptz without DuckDB's calendar library, which rounds
   * timestamps far from the epoch.
   */
  private static String buildTimestampTzTextSql(String expression) {
    return "CASE WHEN isinf(%1$s) THEN %1$s::varchar ELSE make_timestamp(epoch_us(%1$s))::varchar END"
        .formatted(expression);
  }

  private static @Nullable Object readValue(ColumnType type, ResultSet result, int index)
      throws SQLException {
    Object rawValue =
        type.kind() == TypeKind.BYTES ? result.getBytes(index) : result.getObject(index);
    return rawValue instanceof String text ? DuckDbValues.parseValue(type, text) : rawValue;
  }
}
