package io.shoveler.source.records;

import io.shoveler.core.ColumnType;
import io.shoveler.core.TableName;
import io.shoveler.core.TypeKind;
import io.shoveler.source.postgres.catalog.CatalogColumn;
import io.shoveler.source.postgres.catalog.CatalogTable;
import io.shoveler.source.postgres.catalog.PostgresCatalog;
import io.shoveler.source.postgres.catalog.ReplicaIdentityResolver;
import io.shoveler.source.postgres.wal.TextTuple;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table's columns, in tuple order, for a range of the WAL.
 *
 * @param keyIndexes the indexes of the key columns
 * @param staleReason the reason why the table needs a re-snapshot, or null
 */
public record RelationSchema(
    TableName name,
    long oid,
    List<RelationColumn> columns,
    List<Integer> keyIndexes,
    @Nullable String staleReason) {

  /** A column definition, before masks are applied. */
  public record RelationColumn(
      int number,
      String name,
      long typeOid,
      int typeModifier,
      ColumnType type,
      boolean notNull,
      @Nullable String missingValue) {

    public static RelationColumn of(CatalogColumn column, PostgresCatalog catalog) {
      return new RelationColumn(
          column.number(),
          column.name(),
          column.typeOid(),
          column.typeModifier(),
          catalog.resolveType(column.typeOid(), column.typeModifier(), column.dimensions()),
          column.notNull(),
          column.missingValue());
    }
  }

  public static RelationSchema of(
      TableName name,
      long oid,
      List<RelationColumn> columns,
      List<Integer> keyColumnNumbers,
      @Nullable String staleReason) {
    List<Integer> columnNumbers = columns.stream().map(RelationColumn::number).toList();
    return new RelationSchema(
        name,
        oid,
        columns,
        columnNumbers.containsAll(keyColumnNumbers)
            ? keyColumnNumbers.stream().map(columnNumbers::indexOf).toList()
            : List.of(),
        staleReason);
  }

  /** Returns the schema of {@code table} according to the current catalog. */
  public static RelationSchema of(
      CatalogTable table,
      PostgresCatalog catalog,
      ReplicaIdentityResolver identityResolver,
      @Nullable String staleReason) {
    return of(
        table.name(),
        table.oid(),
        table.columns().stream().map(column -> RelationColumn.of(column, catalog)).toList(),
        identityResolver.resolveKey(table),
        staleReason);
  }

  public List<String> extractKey(TextTuple row) {
    String[] values = new String[keyIndexes.size()];
    Arrays.setAll(values, i -> row.values()[keyIndexes.get(i)]);
    return Arrays.asList(values);
  }

  /**
   * Returns whether the definition of a column's type can change without a new Relation message.
   */
  public boolean hasMutableTypes() {
    return columns.stream().anyMatch(column -> isMutableType(column.type()));
  }

  private static boolean isMutableType(ColumnType type) {
    return type.kind() == TypeKind.ENUM
        || type.kind() == TypeKind.COMPOSITE
        || (!type.members().isEmpty() && isMutableType(type.getInnerType()));
  }
}
