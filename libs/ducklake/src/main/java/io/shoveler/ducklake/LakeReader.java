package io.shoveler.ducklake;

import io.shoveler.core.ShovelerException;
import io.shoveler.core.Sql;
import io.shoveler.core.TableName;
import io.shoveler.core.db.DatabaseSettings;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.ducklake.catalog.DuckLakeCatalog;
import io.shoveler.ducklake.catalog.LakeTable;
import io.shoveler.ducklake.parquet.DuckDbSession;
import io.shoveler.ducklake.parquet.LakeTableScan;
import io.shoveler.ducklake.settings.LakeSettings;
import io.shoveler.ducklake.write.LakeContext;
import io.shoveler.ducklake.write.LakeWorkspace;
import java.sql.Connection;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;

/**
 * A DuckDB connection, without the ducklake extension, that exposes a lake's tables as views of one
 * lake snapshot.
 */
public final class LakeReader implements AutoCloseable {
  private static final AtomicLong READER_SEQUENCE = new AtomicLong();

  private final LakeContext lake;
  private final DuckDbSession session;
  // Readers share one DuckDB instance, so each creates its views in a separate database.
  private final String viewDatabaseName = "lake_" + READER_SEQUENCE.incrementAndGet();

  private LakeReader(LakeContext lake) {
    this.lake = lake;
    this.session = lake.openSession();
  }

  /** Opens a reader on all tables at the latest lake snapshot. */
  public static LakeReader open(DatabaseSettings database, LakeSettings settings) {
    return open(database, settings, LakeTable.LATEST_SNAPSHOT, _ -> true);
  }

  /**
   * Opens a reader on the selected tables at a lake snapshot.
   *
   * @param snapshotId the id of a retained snapshot, or {@link LakeTable#LATEST_SNAPSHOT}
   * @param tableFilter selects the tables that get a view; all files of a remote table are
   *     downloaded first
   */
  public static LakeReader open(
      DatabaseSettings databaseSettings,
      LakeSettings settings,
      long snapshotId,
      Predicate<TableName> tableFilter) {
    try (PostgresConnection database = databaseSettings.connect()) {
      database.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
      DuckLakeCatalog catalog = DuckLakeCatalog.openForReading(database, settings);
      if (snapshotId != LakeTable.LATEST_SNAPSHOT
          && !database.hasRows(
              catalog.qualifySql("SELECT FROM lake.ducklake_snapshot WHERE snapshot_id = ?"),
              snapshotId)) {
        throw new ShovelerException(
            "The lake has no snapshot " + snapshotId + ". Choose one that has not expired.");
      }
      LakeReader reader =
          new LakeReader(LakeWorkspace.openContext(databaseSettings, settings, catalog));
      try {
        reader.createViews(catalog, database, snapshotId, tableFilter);
        return reader;
      } catch (RuntimeException e) {
        reader.close();
        throw e;
      }
    }
  }

  /**
   * Returns the connection. Tables in the schemas {@code public} and {@code main} need no schema
   * qualifier.
   */
  public Connection getConnection() {
    return session.getConnection();
  }

  @Override
  public void close() {
    try (lake;
        session) {
      session.executeSql("USE memory");
      session.executeSql("DETACH DATABASE IF EXISTS " + viewDatabaseName);
    }
  }

  private void createViews(
      DuckLakeCatalog catalog,
      PostgresConnection database,
      long snapshotId,
      Predicate<TableName> tableFilter) {
    session.executeSql("ATTACH ':memory:' AS " + viewDatabaseName);
    session.executeSql("USE " + viewDatabaseName);
    // Unlike the sink's jobs, a user's query may use all cores.
    session.executeSql("RESET threads");
    session.executeSql("CREATE SCHEMA public");
    for (LakeTable.LakeTableEntry entry : LakeTable.listTables(catalog, database, snapshotId)) {
      if (tableFilter.test(entry.name())) {
        String query =
            new LakeTableScan(catalog, database, entry.loadTable(catalog, database), snapshotId)
                .buildQuery(session);
        session.executeSql(
            "CREATE SCHEMA IF NOT EXISTS " + Sql.quoteIdentifier(entry.name().schema()));
        session.executeSql(
            "CREATE VIEW " + viewDatabaseName + "." + entry.name().toSql() + " AS " + query);
      }
    }
    session.executeSql("SET search_path = '%1$s.public,%1$s.main'".formatted(viewDatabaseName));
  }
}
