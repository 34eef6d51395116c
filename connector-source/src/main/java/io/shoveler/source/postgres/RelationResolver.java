package io.shoveler.source.postgres;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import io.shoveler.core.TableName;
import io.shoveler.core.concurrent.RetryPolicies;
import io.shoveler.core.db.SqlState;
import io.shoveler.source.config.SourceConfig;
import io.shoveler.source.postgres.catalog.CatalogTable;
import io.shoveler.source.postgres.catalog.PostgresCatalog;
import io.shoveler.source.postgres.catalog.PublicationManager;
import io.shoveler.source.postgres.catalog.TableSchemaState;
import io.shoveler.source.postgres.offsets.CapturedTableRegistry;
import io.shoveler.source.postgres.wal.TextTuple;
import io.shoveler.source.postgres.wal.WalMessage;
import io.shoveler.source.records.ChangeRecordFactory;
import io.shoveler.source.records.EnvelopeFactory;
import io.shoveler.source.records.RelationSchema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Resolves pgoutput Relation messages to table schemas. A message has the column names and types as
 * of its position in the WAL. The catalog has all other attributes, but only their current values,
 * so the two are matched by column number.
 */
final class RelationResolver {
  private static final RetryPolicy<Object> LOCK_RETRY_POLICY =
      RetryPolicies.ofImmediate(31, SqlState.LOCK_NOT_AVAILABLE::matches);

  /**
   * A captured relation with its resolved schema.
   *
   * @param generatedColumns null if WAL tuples contain all columns
   */
  record ResolvedRelation(
      ChangeRecordFactory recordFactory,
      boolean hasMutableTypes,
      @Nullable GeneratedColumnEvaluator generatedColumns) {

    @Nullable TextTuple toFullTuple(@Nullable TextTuple walTuple, boolean isFullRow) {
      return walTuple == null || generatedColumns == null
          ? walTuple
          : generatedColumns.addGeneratedValues(walTuple, isFullRow);
    }
  }

  private final SourceConfig config;
  private final PostgresCatalog catalog;
  private final PublicationManager publication;
  private final CapturedTableRegistry tableRegistry;
  private final EnvelopeFactory envelopeFactory;
  private final Map<Long, WalMessage.RelationMessage> relationMessages = new HashMap<>();
  private final Map<Long, Optional<ResolvedRelation>> resolvedRelations = new HashMap<>();
  private long cacheVersion;

  RelationResolver(
      SourceConfig config,
      PostgresCatalog catalog,
      PublicationManager publication,
      CapturedTableRegistry tableRegistry,
      EnvelopeFactory envelopeFactory) {
    this.config = config;
    this.catalog = catalog;
    this.publication = publication;
    this.tableRegistry = tableRegistry;
    this.envelopeFactory = envelopeFactory;
  }

  void registerRelation(WalMessage.RelationMessage relation) {
    relationMessages.put(relation.oid(), relation);
    resolvedRelations.remove(relation.oid());
  }

  WalMessage.RelationMessage getRelationMessage(long oid) {
    return requireNonNull(relationMessages.get(oid));
  }

  /**
   * Returns the relation with {@code oid}, with types at least as recent as {@code commitLsn}, or
   * null if it is not captured.
   */
  @Nullable ResolvedRelation resolveRelation(long oid, long commitLsn) {
    ResolvedRelation resolved = resolveCached(oid);
    if (resolved != null && resolved.hasMutableTypes() && !catalog.hasTypesAsOf(commitLsn)) {
      catalog.refreshTypes();
      return resolveCached(oid);
    }
    return resolved;
  }

  private @Nullable ResolvedRelation resolveCached(long oid) {
    if (cacheVersion != tableRegistry.getVersion() + catalog.getTypeChangeCount()) {
      resolvedRelations.clear();
    }
    Optional<ResolvedRelation> resolved = resolvedRelations.get(oid);
    if (resolved == null) {
      resolved =
          Failsafe.with(LOCK_RETRY_POLICY).get(() -> resolveUncached(getRelationMessage(oid)));
      resolvedRelations.put(oid, resolved);
      cacheVersion = tableRegistry.getVersion() + catalog.getTypeChangeCount();
    }
    return resolved.orElse(null);
  }

  private Optional<ResolvedRelation> resolveUncached(WalMessage.RelationMessage relation) {
    TableName name = relation.name();
    if (!config.isTableIncluded(name)) {
      return Optional.empty();
    }
    Optional<CatalogTable> currentTable = catalog.findTable(relation.oid());
    Optional<CatalogTable> capturedTable =
        currentTable.filter(table -> table.name().equals(name) && publication.isCaptured(table));
    Optional<TableSchemaState> previousState =
        tableRegistry
            .findSchemaState(name)
            .filter(schemaState -> schemaState.oid() == relation.oid());
    if (previousState.isEmpty()) {
      // A table that was dropped or renamed before it was registered is skipped; it is snapshotted
      // under its final name.
      if (capturedTable.isEmpty()) {
        return Optional.empty();
      }
      tableRegistry.registerSchema(capturedTable.get());
    }
    TableSchemaState schemaState = tableRegistry.findSchemaState(name).orElseThrow();
    List<Integer> columnNumbers = matchColumnNumbers(schemaState, relation);
    if (columnNumbers == null && capturedTable.isPresent()) {
      TableSchemaState currentState = tableRegistry.computeSchemaState(capturedTable.get());
      columnNumbers = matchColumnNumbers(currentState, relation);
      if (columnNumbers != null) {
        tableRegistry.registerSchema(capturedTable.get());
      } else {
        columnNumbers =
            inferIntermediateColumnNumbers(
                schemaState, currentState, relation, capturedTable.get());
      }
      schemaState = currentState;
    }
    return Optional.of(
        buildResolvedRelation(
            relation,
            columnNumbers == null
                ? matchColumnNumbersByName(schemaState, schemaState, relation)
                : columnNumbers,
            schemaState.key(),
            currentTable));
  }

  /**
   * Returns the column numbers of {@code relation} if it has exactly the columns of {@code
   * schemaState}, apart from unpublished generated columns. Returns null otherwise.
   */
  private static @Nullable List<Integer> matchColumnNumbers(
      TableSchemaState schemaState, WalMessage.RelationMessage relation) {
    Set<String> names =
        relation.columns().stream()
            .map(WalMessage.RelationMessage.RelationMessageColumn::name)
            .collect(toSet());
    List<TableSchemaState.ColumnSchemaState> columns =
        schemaState.columns().stream()
            .filter(column -> !column.generated() || names.contains(column.name()))
            .toList();
    boolean columnsMatch =
        columns.size() == names.size()
            && IntStream.range(0, columns.size())
                .allMatch(i -> {
                  WalMessage.RelationMessage.RelationMessageColumn walColumn =
                      relation.columns().get(i);
                  return walColumn.name().equals(columns.get(i).name())
                      && walColumn.typeOid() == columns.get(i).typeOid()
                      && walColumn.typeModifier() == columns.get(i).typeModifier();
                });
    return columnsMatch
        ? columns.stream().map(TableSchemaState.ColumnSchemaState::number).toList()
        : null;
  }

  /**
   * Infers the column numbers of an intermediate schema, which was replaced before the stream
   * reached it.
   */
  private List<Integer> inferIntermediateColumnNumbers(
      TableSchemaState previousState,
      TableSchemaState currentState,
      WalMessage.RelationMessage relation,
      CatalogTable table) {
    int columnCount = relation.columns().size();
    // If no column was dropped, each column keeps its index.
    if (!previousState.hasColumnsDroppedIn(currentState)
        && columnCount >= previousState.columns().size()
        && columnCount <= currentState.columns().size()
        && currentState.columns().stream()
            .noneMatch(TableSchemaState.ColumnSchemaState::generated)) {
      return currentState.columns().subList(0, columnCount).stream()
          .map(TableSchemaState.ColumnSchemaState::number)
          .toList();
    }
    tableRegistry.invalidateTable(
        table, "its columns changed several times before the WAL was read");
    return matchColumnNumbersByName(currentState, previousState, relation);
  }

  private static List<Integer> matchColumnNumbersByName(
      TableSchemaState preferredState,
      TableSchemaState fallbackState,
      WalMessage.RelationMessage relation) {
    Set<Integer> assignedNumbers = new HashSet<>();
    return relation.columns().stream()
        .map(walColumn ->
            Stream.concat(preferredState.columns().stream(), fallbackState.columns().stream())
                .filter(column -> column.name().equals(walColumn.name()))
                .map(TableSchemaState.ColumnSchemaState::number)
                .filter(assignedNumbers::add)
                .findFirst()
                .orElse(walColumn.name().hashCode() | Integer.MIN_VALUE))
        .toList();
  }

  private ResolvedRelation buildResolvedRelation(
      WalMessage.RelationMessage relation,
      List<Integer> columnNumbers,
      List<Integer> registeredKey,
      Optional<CatalogTable> currentTable) {
    List<RelationSchema.RelationColumn> columns = new ArrayList<>();
    List<Integer> identityColumnNumbers = new ArrayList<>();
    for (WalMessage.RelationMessage.RelationMessageColumn walColumn : relation.columns()) {
      int columnNumber = columnNumbers.get(columns.size());
      columns.add(
          currentTable
              .flatMap(table -> table.findColumn(columnNumber))
              .filter(column -> column.typeOid() == walColumn.typeOid())
              .map(column ->
                  new RelationSchema.RelationColumn(
                      columnNumber,
                      walColumn.name(),
                      walColumn.typeOid(),
                      walColumn.typeModifier(),
                      catalog.resolveType(
                          walColumn.typeOid(), walColumn.typeModifier(), column.dimensions()),
                      column.notNull(),
                      column.missingValue()))
              .orElseGet(() ->
                  new RelationSchema.RelationColumn(
                      columnNumber,
                      walColumn.name(),
                      walColumn.typeOid(),
                      walColumn.typeModifier(),
                      catalog.resolveType(walColumn.typeOid(), walColumn.typeModifier(), 1),
                      false,
                      null)));
      if (walColumn.inIdentity()) {
        identityColumnNumbers.add(columnNumber);
      }
    }
    // The replica identity in the message takes precedence if the key has changed since the schema
    // state was recorded.
    List<Integer> key =
        identityColumnNumbers.containsAll(registeredKey)
                && (relation.fullIdentity() || !registeredKey.isEmpty())
            ? registeredKey
            : relation.fullIdentity()
                    || columns.stream()
                        .anyMatch(column ->
                            identityColumnNumbers.contains(column.number())
                                && publication
                                    .getIdentityResolver()
                                    .masks()
                                    .isMaskedOrExcluded(relation.name(), column.name()))
                ? List.of()
                : identityColumnNumbers;
    TableSchemaState schemaState = tableRegistry.findSchemaState(relation.name()).orElseThrow();
    GeneratedColumnEvaluator generatedColumns =
        currentTable
            .flatMap(
                table -> GeneratedColumnEvaluator.of(catalog, table, schemaState, columns, key))
            .orElse(null);
    RelationSchema schema =
        RelationSchema.of(
            relation.name(),
            relation.oid(),
            generatedColumns == null ? columns : generatedColumns.columns(),
            key,
            tableRegistry.getStaleReason(relation.name()));
    return new ResolvedRelation(
        envelopeFactory.getRecordFactory(schema), schema.hasMutableTypes(), generatedColumns);
  }
}
