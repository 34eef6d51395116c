package io.shoveler.source.postgres.snapshot;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.shoveler.core.Sql;
import io.shoveler.core.TableName;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.source.config.SourceConfig;
import io.shoveler.source.postgres.catalog.CatalogTable;
import io.shoveler.source.postgres.catalog.PostgresCatalog;
import io.shoveler.source.postgres.catalog.ReplicaIdentityResolver;
import io.shoveler.source.postgres.wal.TextTuple;
import io.shoveler.source.records.ChangeRecordFactory;
import io.shoveler.source.records.EnvelopeFactory;
import io.shoveler.source.records.EventMetadata;
import io.shoveler.source.records.RelationSchema;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import org.apache.kafka.connect.source.SourceRecord;

/** Reads a table as the records that a snapshot would emit, for comparison with a target. */
public final class SourceTableReader implements AutoCloseable {
  /** Uniquely identifies a row version for as long as it is not updated or deleted. */
  private static final String ROW_VERSION_SQL = "concat(ctid, tableoid, ':', xmin)";

  private final PostgresConnection database;
  private final ChangeRecordFactory recordFactory;
  private final EventMetadata metadata;
  private final String selectSql;

  /**
   * Takes an MVCC snapshot, and a lock that prevents changes to the table's definition until {@link
   * #scanRows} ends.
   */
  public SourceTableReader(
      SourceConfig config,
      PostgresCatalog catalog,
      ReplicaIdentityResolver identityResolver,
      EnvelopeFactory envelopeFactory,
      TableName tableName,
      EventMetadata metadata) {
    this.metadata = metadata;
    database = AdaptiveRowCursor.openConnection(config, Duration.ofSeconds(30));
    try {
      database.executeVerbatim("LOCK TABLE " + tableName.toSql() + " IN ACCESS SHARE MODE");
      catalog.refreshTypes();
      CatalogTable table = catalog.findTable(tableName).orElseThrow();
      RelationSchema schema = RelationSchema.of(table, catalog, identityResolver, null);
      recordFactory = envelopeFactory.getRecordFactory(schema);
      selectSql =
          "SELECT %s, %s FROM %s WHERE %s"
              .formatted(
                  SnapshotQueries.of(
                          database, table, schema, identityResolver.masks(), Optional.empty())
                      .selectListSql(),
                  ROW_VERSION_SQL,
                  table.toRelationSql(),
                  Sql.escapeQuestionMarks(
                      "(" + requireNonNullElse(table.rowFilter(), "true") + ")"));
    } catch (RuntimeException e) {
      database.close();
      throw e;
    }
  }

  /** Returns a record that has the table's schema and no row. */
  public SourceRecord buildSchemaRecord() {
    return recordFactory.buildTruncateRecord(metadata);
  }

  /** Passes each row and its version to {@code rowConsumer}, then releases the MVCC snapshot. */
  public void scanRows(BiConsumer<String, SourceRecord> rowConsumer) {
    readRows(selectSql, List.of(), rowConsumer);
  }

  /**
   * Passes to {@code rowConsumer} those of {@code versions} that have not been updated or deleted
   * since the scan.
   */
  public void readUnchangedRows(
      Set<String> versions, BiConsumer<String, SourceRecord> rowConsumer) {
    String ctidArray =
        versions.stream()
            .map(version -> version.substring(0, version.indexOf(')') + 1))
            .collect(joining("\",\"", "{\"", "\"}"));
    if (!versions.isEmpty()) {
      readRows(
          selectSql + " AND ctid = ANY (?::text::tid[])",
          List.of(ctidArray),
          (version, record) -> {
            if (versions.contains(version)) {
              rowConsumer.accept(version, record);
            }
          });
    }
  }

  @Override
  public void close() {
    database.close();
  }

  private void readRows(
      String sql, List<String> parameters, BiConsumer<String, SourceRecord> rowConsumer) {
    try (AdaptiveRowCursor cursor = new AdaptiveRowCursor(database, sql, parameters)) {
      for (TextTuple row; (row = cursor.next()) != null; ) {
        rowConsumer.accept(
            requireNonNull(row.values()[row.values().length - 1]),
            recordFactory.buildReadRecord(row, metadata, null));
      }
    }
    AdaptiveRowCursor.endTransaction(database);
  }
}
