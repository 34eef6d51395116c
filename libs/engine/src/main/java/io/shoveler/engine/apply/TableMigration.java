package io.shoveler.engine.apply;

import static java.util.stream.Collectors.joining;

import io.shoveler.core.Position;
import io.shoveler.core.TypeWidening;
import io.shoveler.core.change.ChangeEvent;
import io.shoveler.core.change.RecordFormat;
import io.shoveler.engine.merge.ContentIdGenerator;
import io.shoveler.engine.schema.MirrorColumn;
import io.shoveler.engine.schema.MirrorSchema;
import io.shoveler.engine.schema.RowIdentity;
import io.shoveler.engine.schema.TypeChangeConverter;
import io.shoveler.engine.target.TableLayout;
import io.shoveler.engine.target.TableRewriter;
import io.shoveler.engine.target.TargetColumn;
import io.shoveler.engine.target.TargetTransaction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Migrates a mirrored table to a new schema: in place if that preserves the values exactly,
 * otherwise by a rewrite.
 */
final class TableMigration {
  private static final Logger LOG = LoggerFactory.getLogger(TableMigration.class);

  private final MirrorSchema oldSchema;
  private final MirrorSchema newSchema;
  private final RecordFormat recordFormat;

  private TableMigration(
      MirrorSchema oldSchema, MirrorSchema newSchema, RecordFormat recordFormat) {
    this.oldSchema = oldSchema;
    this.newSchema = newSchema;
    this.recordFormat = recordFormat;
  }

  /**
   * Migrates the table to the schema of {@code change}, and returns whether its row ids changed.
   */
  static boolean migrateTable(
      TargetTransaction target,
      MirrorSchema oldSchema,
      MirrorSchema newSchema,
      ChangeEvent change,
      String connector) {
    return new TableMigration(oldSchema, newSchema, change.table().recordFormat())
        .migrateTable(target, change.position(), connector);
  }

  private boolean migrateTable(TargetTransaction target, Position position, String connector) {
    TableLayout oldLayout = oldSchema.toLayout();
    TableLayout newLayout = newSchema.toLayout();
    boolean rowIdsChange =
        !newSchema.hasSameRowIdsAs(oldSchema)
            || (newSchema.identity() == RowIdentity.CONTENT
                && changesContentDigest(oldLayout, newLayout));
    if (oldLayout.equals(newLayout) && !rowIdsChange) {
      return false;
    }
    LOG.info(
        "Altering table {} from {} to {} at position {} (connector {})",
        newSchema.name(),
        describeColumns(oldLayout),
        describeColumns(newLayout),
        position,
        connector);
    if (rowIdsChange
        || narrowsWithoutResnapshot(oldLayout)
        || !target.alterTable(oldLayout, newLayout)) {
      // A row without a value for the new key is omitted. The re-snapshot restores it.
      ContentIdGenerator contentIds = new ContentIdGenerator(newLayout);
      TableRewriter.rewriteTable(
          target,
          oldLayout,
          newLayout,
          this::convertValue,
          row ->
              !rowIdsChange
                  ? row.id()
                  : newSchema.identity() == RowIdentity.CONTENT
                      ? contentIds.withRecomputedId(row).id()
                      : newSchema.computeRowId(row.values()));
    }
    return rowIdsChange;
  }

  /**
   * Returns whether a column in a keyless row's digest was dropped or may have a different text
   * representation.
   */
  private static boolean changesContentDigest(TableLayout oldLayout, TableLayout newLayout) {
    return oldLayout.columns().stream()
        .anyMatch(oldColumn ->
            newLayout
                .findColumn(oldColumn.id())
                .filter(newColumn ->
                    newColumn.type().equals(oldColumn.type())
                        || (newColumn.type().kind().isText()
                            && oldColumn.type().kind().isText()
                            && TypeWidening.canRepresent(newColumn.type(), oldColumn.type())))
                .isEmpty());
  }

  /**
   * Returns whether a column is narrowed with no re-snapshot to follow. The target's casts may
   * round, which is correct only if the source made the same cast.
   */
  private boolean narrowsWithoutResnapshot(TableLayout oldLayout) {
    return newSchema.columns().stream()
        .map(MirrorColumn::targetColumn)
        .anyMatch(newColumn ->
            !triggersResnapshot(newColumn)
                && oldLayout
                    .findColumn(newColumn.id())
                    .filter(
                        oldColumn -> !TypeWidening.canRepresent(newColumn.type(), oldColumn.type()))
                    .isPresent());
  }

  /**
   * Returns whether the column's source type changed under Shoveler's source, which re-snapshots a
   * table if its values may have changed.
   */
  private boolean triggersResnapshot(TargetColumn column) {
    int oldIndex = oldSchema.indexOfColumn(column.id());
    return recordFormat.resnapshotsOnSchemaChange()
        && oldIndex >= 0
        && !oldSchema
            .columns()
            .get(oldIndex)
            .sourceType()
            .equals(newSchema.columns().get(newSchema.indexOfColumn(column.id())).sourceType());
  }

  private @Nullable Object convertValue(
      Object value, TargetColumn oldColumn, TargetColumn newColumn) {
    return triggersResnapshot(newColumn)
        ? TypeChangeConverter.convertOrNull(value, oldColumn.type(), newColumn.type())
        : TableRewriter.convertExactly(value, oldColumn, newColumn);
  }

  private static String describeColumns(TableLayout layout) {
    return layout.columns().stream()
        .map(column -> column.name() + " " + column.type())
        .collect(joining(", ", "(", ")"));
  }
}
