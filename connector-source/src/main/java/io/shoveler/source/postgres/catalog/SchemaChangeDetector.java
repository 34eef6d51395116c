package io.shoveler.source.postgres.catalog;

import static java.util.Objects.requireNonNull;

import io.shoveler.core.ColumnType;
import io.shoveler.core.Sql;
import io.shoveler.core.TypeKind;
import io.shoveler.core.TypeWidening;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Detects table changes that invalidate rows that were already emitted. */
public final class SchemaChangeDetector {
  private SchemaChangeDetector() {}

  /**
   * Returns the reason why {@code table} needs a re-snapshot, or empty if its change events are
   * sufficient.
   *
   * @param mayHaveRowsBeforeAttach tests whether a new partition may have rows that are not in the
   *     stream
   */
  public static Optional<String> findResnapshotReason(
      TableSchemaState before,
      TableSchemaState after,
      CatalogTable table,
      Predicate<CatalogTable.PhysicalRelation> mayHaveRowsBeforeAttach) {
    if (before.oid() != after.oid()) {
      return Optional.of("it was replaced by another table with the same name");
    }
    if (!before.key().equals(after.key())) {
      return Optional.of("its key changed");
    }
    if (before.publicationHash() != after.publicationHash()) {
      return Optional.of(
          PublicationManager.isReplicated(table)
              ? "its publication membership or row filter changed"
              : "it has no replica identity or is unlogged");
    }
    boolean rewritten = !after.fileNodes().entrySet().containsAll(before.fileNodes().entrySet());
    if (table.partitioned() && rewritten) {
      return Optional.of("a partition was detached, dropped, truncated or rewritten");
    }
    if (table.relations().stream()
        .anyMatch(relation ->
            !before.fileNodes().containsKey(relation.oid())
                && mayHaveRowsBeforeAttach.test(relation))) {
      return Optional.of("a partition with rows was attached");
    }
    for (TableSchemaState.ColumnSchemaState column : after.columns()) {
      Optional<String> reason =
          before
              .findColumn(column.number())
              .map(oldColumn -> checkExistingColumn(oldColumn, column, rewritten))
              .orElseGet(() -> checkAddedColumn(before, after, column, table, rewritten));
      if (reason.isPresent()) {
        return reason.map(text -> "column " + Sql.quoteIdentifier(column.name()) + " " + text);
      }
    }
    return Optional.empty();
  }

  private static Optional<String> checkExistingColumn(
      TableSchemaState.ColumnSchemaState oldColumn,
      TableSchemaState.ColumnSchemaState column,
      boolean rewritten) {
    if (oldColumn.derivationHash() != column.derivationHash()
        || (oldColumn.longTruncationLength() != null
            && !oldColumn.longTruncationLength().equals(column.longTruncationLength()))) {
      return Optional.of("has a new mask, exclusion or expression");
    }
    // Even a widening conversion may have had a USING clause, which the catalog does not record.
    if (rewritten && oldColumn.version() != column.version()) {
      return Optional.of("was altered and the table rewritten");
    }
    boolean preservesValues =
        oldColumn.typeOid() == column.typeOid() && oldColumn.typeModifier() == column.typeModifier()
            ? onlyAddsEnumLabels(oldColumn.type(), column.type())
            : TypeWidening.canRepresent(column.type(), oldColumn.type());
    return preservesValues ? Optional.empty() : Optional.of("has a changed type");
  }

  private static Optional<String> checkAddedColumn(
      TableSchemaState before,
      TableSchemaState after,
      TableSchemaState.ColumnSchemaState column,
      CatalogTable table,
      boolean rewritten) {
    if (rewritten
        || column.number() <= before.columnCount()
        || table.findColumn(column.number()).orElseThrow().expression() != null) {
      return Optional.of("was added with values that are not in the WAL");
    }
    // Relation messages have column names but not numbers, so a name could refer to either column.
    return before.hasColumnsDroppedIn(after)
        ? Optional.of("was added and another column was dropped")
        : Optional.empty();
  }

  private static boolean onlyAddsEnumLabels(ColumnType oldType, ColumnType newType) {
    if (oldType.kind() == TypeKind.ENUM) {
      return newType.members().stream()
          .filter(oldType.members()::contains)
          .toList()
          .equals(oldType.members());
    }
    return oldType.members().size() == newType.members().size()
        && IntStream.range(0, oldType.members().size())
            .allMatch(i ->
                onlyAddsEnumLabels(
                    requireNonNull(oldType.members().get(i).type()),
                    requireNonNull(newType.members().get(i).type())));
  }
}
