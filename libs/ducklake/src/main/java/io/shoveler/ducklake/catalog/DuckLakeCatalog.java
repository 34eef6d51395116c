package io.shoveler.ducklake.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.Sql;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.ducklake.settings.LakeSettings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** The Postgres schema that holds a lake's metadata tables. */
public final class DuckLakeCatalog {
  /**
   * SQL expression for the {@link SnapshotCommit.AllocatedSnapshot#snapshotTimeMicros} of a {@code
   * ducklake_snapshot} row.
   */
  public static final String SNAPSHOT_TIME_MICROS_SQL =
      "(extract(epoch FROM snapshot_time) * 1000000)::int8";

  /**
   * Query that returns a row if the lake has a snapshot with the given id and time in microseconds.
   */
  public static final String SNAPSHOT_EXISTS_SQL =
      "SELECT FROM lake.ducklake_snapshot WHERE snapshot_id = ? AND "
          + SNAPSHOT_TIME_MICROS_SQL
          + " = ?";

  private final String metadataSchema;
  private final String dataPath;
  private final String schemaPrefix;
  private final Map<String, String> sqlByTemplate = new ConcurrentHashMap<>();

  private DuckLakeCatalog(String metadataSchema, String dataPath) {
    this.metadataSchema = metadataSchema;
    this.dataPath = dataPath;
    this.schemaPrefix = Sql.quoteIdentifier(metadataSchema) + ".";
  }

  /** Opens a lake for writing, and creates it if it does not exist. */
  public static DuckLakeCatalog openForWriting(PostgresConnection database, LakeSettings settings) {
    String metadataSchema = settings.metadataSchema();
    database
        .newBatch()
        .add("BEGIN ISOLATION LEVEL READ COMMITTED")
        .add(
            "SELECT pg_advisory_xact_lock(?)",
            LakeAdvisoryLocks.computeLockKey("setup", metadataSchema))
        .add("SET LOCAL search_path = " + Sql.quoteIdentifier(metadataSchema) + ", pg_temp")
        .execute();
    checkWritable(database, metadataSchema);
    Map<String, String> options = readOptions(database, metadataSchema);
    String dataPath = resolveDataPath(database, settings);
    if (options.isEmpty()) {
      database.createSchemaIfAbsent(metadataSchema);
      executeScript(database, DuckLakeFormat.CREATE_TABLES_SCRIPT);
      database.execute(
          "INSERT INTO ducklake_metadata (key, value) VALUES ('data_path', ?)", dataPath);
    }
    if (!options.containsKey(DuckLakeFormat.SHOVELER_VERSION_KEY)) {
      executeScript(database, "shoveler.sql");
    }
    database.execute("COMMIT");
    return new DuckLakeCatalog(metadataSchema, dataPath);
  }

  /** Opens an existing lake without writing to it. */
  public static DuckLakeCatalog openForReading(PostgresConnection database, LakeSettings settings) {
    String metadataSchema = settings.metadataSchema();
    Map<String, String> options = readOptions(database, metadataSchema);
    if (options.isEmpty()) {
      throw new ShovelerException(
          "There is no lake in schema "
              + Sql.quoteIdentifier(metadataSchema)
              + ". Start the sink, which creates it, or correct ducklake.metadata.schema.");
    }
    DuckLakeFormat.checkReadable(metadataSchema, options);
    return new DuckLakeCatalog(
        metadataSchema, DataPaths.selectDataPath(options.get("data_path"), settings.dataPath()));
  }

  /** Rejects a lake that {@link #openForWriting} cannot write. */
  public static void checkWritable(PostgresConnection database, String metadataSchema) {
    Map<String, String> options = readOptions(database, metadataSchema);
    if (!options.isEmpty()) {
      DuckLakeFormat.checkWritable(metadataSchema, options);
      checkOwner(database, metadataSchema);
    }
  }

  /** Returns the data path of the existing lake, or the data path that a new lake would get. */
  public static String resolveDataPath(PostgresConnection database, LakeSettings settings) {
    return DataPaths.selectDataPath(
        readOptions(database, settings.metadataSchema()).get("data_path"), settings.dataPath());
  }

  public String getMetadataSchema() {
    return metadataSchema;
  }

  /** Returns the data path, which ends in a slash. */
  public String getDataPath() {
    return dataPath;
  }

  /**
   * Replaces {@code lake.} with the metadata schema. Results are cached, so {@code template} must
   * be a constant.
   */
  public String qualifySql(String template) {
    return sqlByTemplate.computeIfAbsent(template, text -> text.replace("lake.", schemaPrefix));
  }

  /** Returns the quoted, schema-qualified name of a table in the metadata schema. */
  public String qualifyTableName(String name) {
    return schemaPrefix + Sql.quoteIdentifier(name);
  }

  /** Returns the global options, or an empty map if the lake does not exist. */
  private static Map<String, String> readOptions(
      PostgresConnection database, String metadataSchema) {
    Map<String, String> options = new HashMap<>();
    if (database.hasRows(
        "SELECT FROM pg_tables WHERE schemaname = ? AND tablename = 'ducklake_metadata'",
        metadataSchema)) {
      database
          .newBatch()
          .addQuery(
              "SELECT key, value FROM "
                  + Sql.quoteIdentifier(metadataSchema)
                  + ".ducklake_metadata WHERE scope IS NULL",
              row -> options.put(row.getString(1), row.getString(2)))
          .execute();
    }
    return options;
  }

  private static void checkOwner(PostgresConnection database, String metadataSchema) {
    Optional<String> grantSql =
        database.queryFirst(
            """
            SELECT format('GRANT %I TO %I', tableowner, current_user) FROM pg_tables
            WHERE schemaname = ? AND tablename = 'ducklake_snapshot'
              AND NOT pg_has_role(tableowner, 'USAGE')\
            """,
            row -> row.getString(1), metadataSchema);
    if (grantSql.isPresent()) {
      throw new ShovelerException(
          "The lake in schema %s belongs to another role, and the sink adds tables, indexes and triggers to it. Connect as its owner, or run: %s"
              .formatted(Sql.quoteIdentifier(metadataSchema), grantSql.get()));
    }
  }

  private static void executeScript(PostgresConnection database, String resourceName) {
    try {
      database.executeVerbatim(
          Resources.toString(Resources.getResource(DuckLakeCatalog.class, resourceName), UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
