package io.shoveler.engine.schema;

import io.shoveler.core.BadDataException;
import io.shoveler.core.ColumnType;
import io.shoveler.core.ColumnValues;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.Sql;
import io.shoveler.core.TableName;
import io.shoveler.core.TypeKind;
import io.shoveler.core.TypeWidening;
import io.shoveler.core.change.SourceColumn;
import io.shoveler.core.change.SourceTable;
import io.shoveler.engine.target.IdentifierRules;
import io.shoveler.engine.target.TargetColumn;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Computes the mirror schema that a table needs for a newer schema of its source table. */
public final class SchemaEvolutionPlanner {
  private static final String DELETED_AT = "_deleted_at";

  /** Postgres allows 1,600 columns, and a history table adds seven. */
  private static final int MAX_COLUMNS = 1593;

  private final IdentifierRules identifierRules;
  private final UnaryOperator<ColumnType> toStoredType;
  private final TableSettings settings;
  private final SourceTable sourceTable;
  private final @Nullable MirrorSchema currentSchema;
  private int nextColumnId;

  public SchemaEvolutionPlanner(
      IdentifierRules identifierRules,
      UnaryOperator<ColumnType> toStoredType,
      TableSettings settings,
      SourceTable sourceTable,
      @Nullable MirrorSchema currentSchema) {
    this.identifierRules = identifierRules;
    this.toStoredType = toStoredType;
    this.settings = settings;
    this.sourceTable = sourceTable;
    this.currentSchema = currentSchema;
    this.nextColumnId = currentSchema == null ? 1 : currentSchema.nextColumnId();
  }

  /** Returns the required schema, which equals the current one if nothing needs to change. */
  public MirrorSchema planSchema(TableName name, RowIdentity identity) {
    List<MirrorColumn> columns = assignNames(planColumns());
    if (columns.size() > MAX_COLUMNS) {
      throw new BadDataException(
          "the table would have " + columns.size() + " columns, and the limit is " + MAX_COLUMNS,
          "Exclude some with table.<name>.exclude-columns");
    }
    List<Integer> keyColumnIds =
        sourceTable.keyColumns().stream().map(column -> getKeyColumnId(columns, column)).toList();
    TargetColumn deletedAt = planDeletedAtColumn();
    MirrorSchema newSchema =
        new MirrorSchema(
            name,
            sourceTable.lineage(),
            columns,
            identity,
            keyColumnIds,
            deletedAt,
            getExcludedColumns(),
            settings.partitionBy(),
            nextColumnId);
    // Shoveler's source re-snapshots a table after its key definition changes, so it can be
    // rekeyed.
    if (currentSchema != null
        && !newSchema.hasSameRowIdsAs(currentSchema)
        && !(sourceTable.recordFormat().resnapshotsOnSchemaChange()
            && !sourceTable.keyOverridden())) {
      throw new ShovelerException(
          "its rows are identified by "
              + currentSchema.describeIdentity()
              + ", but this record's id is built from "
              + newSchema.describeIdentity()
              + ". Name the table's columns in table.<name>.id-columns, or drop the table and reset the connector's offsets to rebuild it.");
    }
    return newSchema;
  }

  /**
   * Returns the existing columns in their current order, followed by the new ones. {@link
   * #assignNames} assigns the names.
   */
  private List<MirrorColumn> planColumns() {
    Map<MirrorColumn, SourceColumn> matchedColumns = new HashMap<>();
    List<SourceColumn> addedColumns = new ArrayList<>();
    for (SourceColumn column : sourceTable.columns()) {
      if (!settings.excludeColumns().contains(column.name())) {
        Optional<MirrorColumn> match =
            currentSchema == null
                ? Optional.empty()
                : currentSchema.findMatchingColumn(sourceTable, column, settings);
        match.ifPresentOrElse(
            existingColumn -> matchedColumns.put(existingColumn, column),
            () -> addedColumns.add(column));
      }
    }
    List<MirrorColumn> columns = new ArrayList<>();
    List<String> removedColumnNames = new ArrayList<>();
    for (MirrorColumn existingColumn :
        currentSchema == null ? List.<MirrorColumn>of() : currentSchema.columns()) {
      SourceColumn column = matchedColumns.get(existingColumn);
      if (column != null) {
        columns.add(planExistingColumn(existingColumn, column));
      } else if (!settings.excludeColumns().contains(existingColumn.sourceName())) {
        if (sourceTable.recordFormat().isCommitOrdered()) {
          removedColumnNames.add(existingColumn.sourceName());
        } else {
          // These producers may omit any column from any record.
          columns.add(existingColumn);
        }
      }
    }
    addedColumns.forEach(column -> columns.add(planAddedColumn(column, removedColumnNames)));
    return columns;
  }

  private MirrorColumn planExistingColumn(MirrorColumn existingColumn, SourceColumn column) {
    TargetColumn storedColumn = existingColumn.targetColumn();
    ColumnType type = planColumnType(existingColumn, column);
    String backfill = storedColumn.backfill();
    if (backfill != null && !type.equals(storedColumn.type())) {
      Object convertedBackfill =
          TypeChangeConverter.convertOrNull(
              ColumnValues.parseValue(storedColumn.type(), backfill), storedColumn.type(), type);
      backfill =
          convertedBackfill == null ? null : ColumnValues.formatValue(type, convertedBackfill);
    }
    boolean updatesSourceType =
        sourceTable.recordFormat().isCommitOrdered() || !type.equals(storedColumn.type());
    return new MirrorColumn(
        column.id(),
        column.name(),
        updatesSourceType ? column.type() : existingColumn.sourceType(),
        new TargetColumn(
            storedColumn.id(),
            existingColumn.sourceName().equals(column.name()) ? storedColumn.name() : "",
            type,
            isRequired(column),
            backfill));
  }

  private ColumnType planColumnType(MirrorColumn existingColumn, SourceColumn column) {
    ColumnType currentType = existingColumn.targetColumn().type();
    ColumnType requestedType = getRequestedType(column);
    if (sourceTable.recordFormat().resnapshotsOnSchemaChange()
        || settings.columnTypes().containsKey(column.name())
        || TypeWidening.canRepresent(requestedType, currentType)) {
      return requestedType;
    }
    if (sourceTable.recordFormat().isCommitOrdered()
        && !TypeWidening.canRepresent(currentType, requestedType)
        && !TypeWidening.canRepresent(column.type(), existingColumn.sourceType())) {
      throw new ShovelerException(
          "column "
              + Sql.quoteIdentifier(column.name())
              + " changed from "
              + existingColumn.sourceType()
              + " to "
              + column.type()
              + ", and stock Debezium does not report the converted values of existing rows. Set a type that holds old and new values in table.<name>.column-types, or use Shoveler's source.");
    }
    // JSON writes 10.0 as 10, so the first value of a floating-point column may be an integer.
    boolean widensNumber =
        (currentType.kind().isInteger() && requestedType.kind() == TypeKind.FLOAT64)
            || (isNumber(currentType)
                && column.type().kind() == TypeKind.NUMERIC
                && !TypeWidening.canRepresent(currentType, requestedType));
    return widensNumber ? requestedType : currentType;
  }

  private static boolean isNumber(ColumnType type) {
    return type.kind().isInteger()
        || type.kind() == TypeKind.FLOAT64
        || type.kind() == TypeKind.NUMERIC;
  }

  private MirrorColumn planAddedColumn(SourceColumn column, List<String> removedColumnNames) {
    ColumnType type = getRequestedType(column);
    try {
      String backfill =
          currentSchema == null
              ? null
              : TypeChangeConverter.convertText(
                  resolveBackfill(column, removedColumnNames, currentSchema), column.type(), type);
      return new MirrorColumn(
          column.id(),
          column.name(),
          column.type(),
          new TargetColumn(nextColumnId++, "", type, isRequired(column), backfill));
    } catch (BadDataException e) {
      throw e.withColumn(column.name());
    }
  }

  private @Nullable String resolveBackfill(
      SourceColumn column, List<String> removedColumnNames, MirrorSchema oldSchema) {
    String configuredBackfill = settings.backfill().get(column.name());
    if (configuredBackfill != null) {
      return configuredBackfill.equals("null") ? null : configuredBackfill;
    }
    String backfillHint =
        "set its value for existing rows with table.<name>.backfill="
            + column.name()
            + ":<value or null>";
    String subject = "column " + Sql.quoteIdentifier(column.name());
    if (oldSchema.excludedColumns().contains(column.name())) {
      throw new ShovelerException(
          subject
              + " was excluded until now, so its old values are missing. Exclude it again, or "
              + backfillHint
              + " and re-snapshot the table.");
    }
    if (sourceTable.recordFormat().reportsRenameAsDropAndAdd() && !removedColumnNames.isEmpty()) {
      throw new ShovelerException(
          subject
              + " was added while "
              + removedColumnNames
              + " was removed, and stock Debezium does not report whether that was a rename. If it was, set table.<name>.renamed-columns="
              + removedColumnNames.getFirst()
              + ":"
              + column.name()
              + "; if not, "
              + backfillHint
              + ".");
    }
    if (column.backfillUncertain()) {
      throw new ShovelerException(
          subject
              + " is new, and the record does not give its value for existing rows: Debezium reports a computed default as zero or omits it. Use Shoveler's source, or "
              + backfillHint
              + ".");
    }
    return column.backfill();
  }

  private boolean isRequired(SourceColumn column) {
    return column.required() && sourceTable.recordFormat().isCommitOrdered();
  }

  private ColumnType getRequestedType(SourceColumn column) {
    return toStoredType.apply(settings.columnTypes().getOrDefault(column.name(), column.type()));
  }

  /** Assigns names to new and renamed columns, avoiding the names that other columns keep. */
  private List<MirrorColumn> assignNames(List<MirrorColumn> columns) {
    ColumnNameAllocator nameAllocator =
        new ColumnNameAllocator(
            identifierRules, settings.softDelete() ? List.of(DELETED_AT) : List.of());
    List<Boolean> keepsName =
        columns.stream()
            .map(c ->
                !c.targetColumn().name().isEmpty()
                    && nameAllocator.reserveName(c.targetColumn().name()))
            .toList();
    List<MirrorColumn> namedColumns = new ArrayList<>();
    for (MirrorColumn column : columns) {
      namedColumns.add(
          keepsName.get(namedColumns.size())
              ? column
              : new MirrorColumn(
                  column.sourceId(),
                  column.sourceName(),
                  column.sourceType(),
                  column.targetColumn().withName(nameAllocator.allocateName(column.sourceName()))));
    }
    return namedColumns;
  }

  private static int getKeyColumnId(List<MirrorColumn> columns, String name) {
    return columns.stream()
        .filter(column -> column.sourceName().equals(name))
        .findFirst()
        .orElseThrow(() ->
            new ShovelerException(
                "column "
                    + Sql.quoteIdentifier(name)
                    + " identifies its rows. Remove it from table.<name>.exclude-columns."))
        .targetColumn()
        .id();
  }

  private @Nullable TargetColumn planDeletedAtColumn() {
    TargetColumn existingColumn = currentSchema == null ? null : currentSchema.deletedAtColumn();
    if (existingColumn != null && !settings.softDelete()) {
      throw new ShovelerException(
          "it contains soft-deleted rows. Set table.<name>.delete-mode=soft again, or drop the table and reset the connector's offsets to rebuild it.");
    }
    return existingColumn == null && settings.softDelete()
        ? new TargetColumn(nextColumnId++, DELETED_AT, ColumnType.TIMESTAMPTZ, false, null)
        : existingColumn;
  }

  private List<String> getExcludedColumns() {
    return sourceTable.columns().stream()
        .map(SourceColumn::name)
        .filter(name ->
            settings.excludeColumns().contains(name)
                && sourceTable.recordFormat().isCommitOrdered())
        .toList();
  }
}
