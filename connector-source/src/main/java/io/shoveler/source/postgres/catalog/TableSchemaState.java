package io.shoveler.source.postgres.catalog;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.shoveler.core.ColumnType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The recorded definition of a table, which is compared with the catalog to detect schema changes
 * because the WAL stream does not report them. Stored as JSON in the offset.
 *
 * @param fileNodes the {@code relfilenode} of the table and of each partition, by OID
 * @param publicationHash a hash of the remaining state that determines which rows and values the
 *     events contain
 */
public record TableSchemaState(
    @JsonProperty("oid") long oid,
    @JsonProperty("columns") List<ColumnSchemaState> columns,
    @JsonProperty("columnCount") int columnCount,
    @JsonProperty("key") List<Integer> key,
    @JsonProperty("files") Map<Long, Long> fileNodes,
    @JsonProperty("exposure") int publicationHash) {

  /**
   * The recorded definition of a column.
   *
   * @param derivationHash a hash of the column's generation expression and mask
   * @param longTruncationLength a truncation length that is too large to affect {@code
   *     derivationHash}; null if there is none, or if release 0.1.0 recorded the state
   */
  public record ColumnSchemaState(
      @JsonProperty("number") int number,
      @JsonProperty("name") String name,
      @JsonProperty("typeOid") long typeOid,
      @JsonProperty("typeModifier") int typeModifier,
      @JsonProperty("type") ColumnType type,
      @JsonProperty("version") long version,
      @JsonProperty("generated") boolean generated,
      @JsonProperty("treatment") int derivationHash,
      @JsonProperty("truncation") @Nullable Integer longTruncationLength) {}

  public static TableSchemaState of(
      CatalogTable table, PostgresCatalog catalog, ReplicaIdentityResolver identityResolver) {
    List<ColumnSchemaState> columns = new ArrayList<>();
    for (CatalogColumn column : table.columns()) {
      ColumnType type =
          catalog.resolveType(column.typeOid(), column.typeModifier(), column.dimensions());
      String derivation =
          requireNonNullElse(column.expression(), "")
              + identityResolver.masks().computeSignature(table.name(), column.name(), type);
      columns.add(
          new ColumnSchemaState(
              column.number(),
              column.name(),
              column.typeOid(),
              column.typeModifier(),
              type,
              column.version(),
              column.expression() != null,
              derivation.hashCode(),
              identityResolver
                  .masks()
                  .findLongTruncationLength(table.name(), column.name(), type)));
    }
    Map<Long, Long> fileNodes = new TreeMap<>();
    table.relations().forEach(relation -> fileNodes.put(relation.oid(), relation.fileNode()));
    // For a table that is not replicated, only the statistics show that its rows have changed.
    String publicationState =
        table.membershipOid()
            + "/"
            + table.rowFilter()
            + (PublicationManager.isReplicated(table)
                ? ""
                : "/" + table.writtenRowCount() + fileNodes);
    return new TableSchemaState(
        table.oid(),
        columns,
        table.columnCount(),
        identityResolver.resolveKey(table),
        fileNodes,
        publicationState.hashCode());
  }

  public Optional<ColumnSchemaState> findColumn(int columnNumber) {
    return columns.stream().filter(column -> column.number() == columnNumber).findFirst();
  }

  /**
   * Returns whether {@code laterState} lacks a column that this state had or that was added in
   * between.
   */
  public boolean hasColumnsDroppedIn(TableSchemaState laterState) {
    return laterState.columns.size() < columns.size() + laterState.columnCount - columnCount;
  }
}
