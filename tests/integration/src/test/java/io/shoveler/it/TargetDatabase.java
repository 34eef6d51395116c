package io.shoveler.it;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Suppliers;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.db.DatabaseSettings;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.ducklake.Lake;
import io.shoveler.ducklake.LakeReader;
import io.shoveler.ducklake.settings.LakeSettings;
import io.shoveler.engine.state.StateSchema;
import io.shoveler.stack.JdbcSession;
import io.shoveler.stack.LocalPostgres;
import io.shoveler.stack.SqlSession;
import io.shoveler.stack.SqlSessionException;
import io.shoveler.stack.TempDirectory;
import io.shoveler.stack.oracle.DuckDbClient;
import io.shoveler.stack.oracle.ReferenceDuckDb;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;

/** A new target database for one sink, with a data directory if the target is a lake. */
final class TargetDatabase implements AutoCloseable {
  private static final LakeSettings LAKE_SETTINGS = LakeSettings.of("public", null);
  private static final Supplier<String> STATE_SCHEMA_TEMPLATE =
      Suppliers.memoize(TargetDatabase::createStateSchemaTemplate);

  final TargetType targetType;
  final String url;
  private final TempDirectory dataDirectory = TempDirectory.create("lake");
  private DuckDbClient duckDb;

  private TargetDatabase(TargetType targetType, String url) {
    this.targetType = targetType;
    this.url = url;
  }

  static TargetDatabase createEmpty(TargetType targetType) {
    return new TargetDatabase(targetType, SharedStack.getPostgres().createDatabase());
  }

  /** Clones a template that holds the state schema, which is faster than installing the schema. */
  static TargetDatabase createWithStateSchema(TargetType targetType) {
    return new TargetDatabase(
        targetType, SharedStack.getPostgres().cloneDatabase(STATE_SCHEMA_TEMPLATE.get()));
  }

  private static String createStateSchemaTemplate() {
    String name = "state_schema_template";
    try (PostgresConnection database =
        PipelineFixture.openConnection(SharedStack.getPostgres().createDatabase(name))) {
      StateSchema.installOrMigrate(database);
    }
    return name;
  }

  Map<String, String> buildSinkSettings(Map<String, String> baseSettings) {
    Map<String, String> settings =
        PipelineFixture.withOverrides(
            baseSettings,
            "connector.class",
            targetType.connectorClass,
            "connection.url",
            url,
            "connection.username",
            LocalPostgres.USER);
    return targetType == TargetType.LAKE
        ? PipelineFixture.withOverrides(
            settings, "ducklake.data.path", dataDirectory.path().toString())
        : settings;
  }

  /** Connects to the Postgres database, which for a lake is the catalog. */
  PostgresConnection openConnection() {
    return PipelineFixture.openConnection(url);
  }

  /** Moves a lake's inlined rows to Parquet. */
  void flushLake() {
    try (Lake lake = Lake.open(getCatalogSettings(), LAKE_SETTINGS)) {
      lake.flushInlinedData();
    }
  }

  /** Returns the rows of {@code sql}, each as its values joined by {@code |}. */
  List<String> queryRows(String sql) {
    return withSession(session -> session.queryRows(sql)).stream()
        .map(row -> row.stream().map(String::valueOf).collect(joining("|")))
        .toList();
  }

  /**
   * Returns the first column of {@code sql} from the Postgres database, which holds the sink's
   * state schema.
   */
  List<String> queryPostgres(String sql) {
    try (PostgresConnection database = openConnection()) {
      return database.queryVerbatim(sql, row -> row.getString(1));
    }
  }

  /**
   * Calls {@code callback} with a session that reads the target tables. A lake is read by the
   * reference DuckDB if its extensions are installed, and by {@link LakeReader} otherwise. Errors
   * such as a missing table are thrown as {@link AssertionError}, so that polling callers retry.
   */
  <T> T withSession(Function<SqlSession, T> callback) {
    try {
      if (targetType == TargetType.POSTGRES) {
        try (PostgresConnection database = openConnection()) {
          return callback.apply(new JdbcSession(database.getJdbcConnection()));
        }
      }
      // Attaching before the sink has created the lake would create one.
      assertThat(
              duckDb != null
                  || !queryPostgres("SELECT 1 WHERE to_regclass('ducklake_metadata') IS NOT NULL")
                      .isEmpty())
          .as("the lake exists")
          .isTrue();
      if (ReferenceDuckDb.isAvailable()) {
        duckDb = duckDb == null ? ReferenceDuckDb.attachLake(url, "public") : duckDb;
        return callback.apply(duckDb);
      }
      try (LakeReader lake = LakeReader.open(getCatalogSettings(), LAKE_SETTINGS)) {
        return callback.apply(new JdbcSession(lake.getConnection()));
      }
    } catch (SqlSessionException | ShovelerException e) {
      throw new AssertionError(targetType + ": " + e.getMessage(), e);
    }
  }

  private DatabaseSettings getCatalogSettings() {
    return new DatabaseSettings(url, LocalPostgres.USER, null);
  }

  @Override
  public void close() {
    if (duckDb != null) {
      duckDb.close();
    }
    dataDirectory.close();
  }
}
