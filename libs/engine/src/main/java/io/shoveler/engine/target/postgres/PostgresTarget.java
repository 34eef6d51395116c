package io.shoveler.engine.target.postgres;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.shoveler.core.ColumnType;
import io.shoveler.core.TableName;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.core.db.StatementBatch;
import io.shoveler.engine.target.MirrorRow;
import io.shoveler.engine.target.TableLayout;
import io.shoveler.engine.target.Target;
import io.shoveler.engine.target.TargetTable;
import io.shoveler.engine.target.TargetTransaction;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** Stores mirrored tables in the Postgres database that also holds the sink's state. */
public final class PostgresTarget implements Target {
  private static final Set<String> SYSTEM_COLUMNS =
      Set.of("tableoid", "xmin", "cmin", "xmax", "cmax", "ctid");

  private final Cache<TableLayout, TableStatements> statementCache =
      CacheBuilder.newBuilder().weakKeys().build();

  @Override
  public String getId() {
    return "postgres";
  }

  @Override
  public String normalizeName(String name) {
    return name;
  }

  @Override
  public boolean isReservedColumnName(String name) {
    return SYSTEM_COLUMNS.contains(name);
  }

  @Override
  public boolean isReservedSchemaName(String name) {
    return name.startsWith("pg_")
        || name.equals("information_schema")
        || name.equals("shoveler")
        || name.startsWith("shoveler_stream");
  }

  @Override
  public ColumnType toStoredType(PostgresConnection database, ColumnType sourceType) {
    return new UserTypeSynchronizer(database).toStorableType(sourceType);
  }

  @Override
  public boolean tableExists(PostgresConnection database, TableName table) {
    return ExistingTable.tableExists(database, table);
  }

  @Override
  public boolean looksUpByKey(TableLayout layout) {
    return !TableStatements.getLookupKeyIndexes(layout).isEmpty();
  }

  @Override
  public void scanTable(
      PostgresConnection database, TableLayout layout, Consumer<MirrorRow> consumer) {
    FullTableScanner.scanTable(database, layout, consumer);
  }

  @Override
  public TargetTransaction beginTransaction(
      PostgresConnection database, StatementBatch beginBatch, List<TableName> tables) {
    return new TargetTransaction() {
      @Override
      public void createTable(TableLayout layout) {
        new TableDdlExecutor(database, layout).createOrAdopt();
      }

      @Override
      public boolean alterTable(TableLayout oldLayout, TableLayout newLayout) {
        return new TableDdlExecutor(database, newLayout).alterFrom(oldLayout);
      }

      @Override
      public TargetTable openTable(TableLayout layout) {
        return new PostgresTargetTable(
            database, layout, statementCache.asMap().computeIfAbsent(layout, TableStatements::of));
      }

      @Override
      public void commit(StatementBatch commitBatch) {
        commitBatch.add("COMMIT").execute();
      }

      @Override
      public void close() {}
    };
  }

  @Override
  public void close() {}
}
