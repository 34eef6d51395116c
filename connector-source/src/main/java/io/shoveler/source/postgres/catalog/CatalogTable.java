package io.shoveler.source.postgres.catalog;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.shoveler.core.TableName;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The current catalog definition of a table, deserialized from the table query of {@link
 * PostgresCatalog}.
 *
 * @param columns the columns that the publication includes
 * @param columnCount the number of columns, including dropped ones
 * @param primaryKey column numbers; empty if there is no primary key or it is deferrable
 * @param relations the table itself and its partitions, if any
 * @param membershipOid the OID of the catalog row that includes the table in the publication, or 0
 *     if it is not published
 * @param writtenRowCount the number of inserted, updated and deleted rows according to the
 *     statistics
 */
public record CatalogTable(
    @JsonProperty("oid") long oid,
    @JsonProperty("name") TableName name,
    @JsonProperty("partitioned") boolean partitioned,
    @JsonProperty("partition") boolean partition,
    @JsonProperty("columns") List<CatalogColumn> columns,
    @JsonProperty("columnCount") int columnCount,
    @JsonProperty("primaryKey") List<Integer> primaryKey,
    @JsonProperty("identityIndex") List<Integer> identityIndex,
    @JsonProperty("parts") List<PhysicalRelation> relations,
    @JsonProperty("membership") long membershipOid,
    @JsonProperty("rowFilter") @Nullable String rowFilter,
    @JsonProperty("writes") long writtenRowCount,
    @JsonProperty("readable") boolean readable,
    @JsonProperty("owned") boolean owned,
    @JsonProperty("looksMirrored") boolean likelySinkTable) {

  /**
   * A table or one of its partitions.
   *
   * @param fileNode the {@code relfilenode}, which changes on a rewrite or truncate; 0 if the
   *     relation has no storage
   * @param fullIdentity whether the WAL contains complete old rows
   * @param keyIdentity whether the WAL contains the old key
   * @param creationXid the transaction that both created and attached the partition, or 0 if
   *     separate transactions did
   */
  public record PhysicalRelation(
      @JsonProperty("oid") long oid,
      @JsonProperty("name") TableName name,
      @JsonProperty("file") long fileNode,
      @JsonProperty("logged") boolean logged,
      @JsonProperty("fullIdentity") boolean fullIdentity,
      @JsonProperty("keyIdentity") boolean keyIdentity,
      @JsonProperty("createdIn") long creationXid) {}

  public Optional<CatalogColumn> findColumn(int columnNumber) {
    return columns.stream().filter(column -> column.number() == columnNumber).findFirst();
  }

  /**
   * Returns the table reference for a query. It excludes inheritance children, which are captured
   * as separate tables.
   */
  public String toRelationSql() {
    return (partitioned ? "" : "ONLY ") + name.toSql();
  }
}
