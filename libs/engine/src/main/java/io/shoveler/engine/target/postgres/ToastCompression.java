package io.shoveler.engine.target.postgres;

import io.shoveler.core.Sql;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.engine.target.TableLayout;
import io.shoveler.engine.target.TargetColumn;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Selects the TOAST compression method. Postgres's default, pglz, dominates the time to write a
 * TOAST value.
 */
final class ToastCompression {
  private static final String COMPRESSIBLE_COLUMNS_SQL =
      """
      SELECT attname FROM pg_attribute WHERE attrelid = ?::regclass AND attnum > 0 AND attstorage = 'x'
        AND EXISTS (SELECT FROM pg_settings
          WHERE name = 'default_toast_compression' AND source = 'default' AND 'lz4' = ANY (enumvals))\
      """;

  private ToastCompression() {}

  /**
   * Sets lz4 on {@code addedColumns}, if the server supports it and {@code
   * default_toast_compression} is not configured. Key columns are excluded, because a long key may
   * fit in its index only when compressed as in the source.
   */
  static void preferLz4(
      PostgresConnection database, TableLayout layout, List<TargetColumn> addedColumns) {
    Set<String> columnNames =
        addedColumns.stream()
            .map(TargetColumn::name)
            .collect(Collectors.toCollection(HashSet::new));
    layout
        .keyIndexes()
        .forEach(columnIndex -> columnNames.remove(layout.columns().get(columnIndex).name()));
    String table = layout.name().toSql();
    List<String> alterActions =
        database.queryRows(COMPRESSIBLE_COLUMNS_SQL, row -> row.getString(1), table).stream()
            .filter(columnNames::contains)
            .map(name -> "ALTER " + Sql.quoteIdentifier(name) + " SET COMPRESSION lz4")
            .toList();
    if (!alterActions.isEmpty()) {
      database.executeVerbatim("ALTER TABLE " + table + " " + String.join(", ", alterActions));
    }
  }
}
