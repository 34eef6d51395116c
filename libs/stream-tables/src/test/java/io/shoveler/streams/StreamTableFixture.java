package io.shoveler.streams;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.shoveler.core.ColumnType;
import io.shoveler.core.ColumnValues;
import io.shoveler.core.PostgresLiterals;
import io.shoveler.core.Sql;
import io.shoveler.core.TableName;
import io.shoveler.core.TypeKind;
import io.shoveler.core.db.DatabaseSettings;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.core.db.StatementBatch;
import io.shoveler.engine.state.StateSchema;
import io.shoveler.stack.LocalPostgres;
import io.shoveler.streams.compiler.InputTable;
import io.shoveler.streams.compiler.RefreshMode;
import io.shoveler.streams.compiler.ResultTable;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * A test database whose tables in {@code public} act as mirrors. Tests modify them with SQL,
 * triggers log the changed rows, and the fixture captures those rows in the same transaction, as a
 * sink does.
 */
final class StreamTableFixture implements InputTableProvider, AutoCloseable {
  private static final LocalPostgres POSTGRES = LocalPostgres.start(Map.of("fsync", "off"));

  final DatabaseSettings settings = new DatabaseSettings(POSTGRES.createDatabase(), null, null);
  final PostgresConnection database = settings.connect();
  final StreamTableManager manager = new StreamTableManager(database, this);

  private final DeltaCollectorFactory collectorFactory =
      new DeltaCollectorFactory(getTargetId(), () -> {});
  private final Map<String, InputTable> tables = new LinkedHashMap<>();

  StreamTableFixture() {
    StateSchema.installOrMigrate(database);
    database.executeVerbatim(
        """
        SET TimeZone = 'UTC';
        CREATE TABLE shoveler.noted (table_name text, weight int, image text[]);
        CREATE FUNCTION shoveler.note() RETURNS trigger LANGUAGE plpgsql AS $$
        DECLARE
          texts text := (
            SELECT string_agg(format('CASE WHEN num_nulls(r.%1$I) = 0 THEN concat(r.%1$I) END', attname),
              ', ' ORDER BY attnum)
            FROM pg_attribute WHERE attrelid = TG_RELID AND attnum > 0);
          note text := 'INSERT INTO shoveler.noted SELECT $1, $2, ARRAY[' || texts || '] FROM (SELECT ($3).*) r';
        BEGIN
          IF TG_OP <> 'INSERT' THEN EXECUTE note USING TG_TABLE_NAME, -1, OLD; END IF;
          IF TG_OP <> 'DELETE' THEN EXECUTE note USING TG_TABLE_NAME, 1, NEW; END IF;
          RETURN NULL;
        END $$\
        """);
  }

  /** Creates a mirrored table. */
  StreamTableFixture createTable(String name, String columns) {
    String table = Sql.quoteIdentifier(name);
    database.executeVerbatim(
        """
        CREATE TABLE %1$s (%2$s);
        CREATE TRIGGER note AFTER INSERT OR UPDATE OR DELETE ON %1$s
          FOR EACH ROW EXECUTE FUNCTION shoveler.note()\
        """
            .formatted(table, columns));
    List<InputTable.InputColumn> fields =
        database.queryRows(
            """
            SELECT attnum, attname, typname, attnotnull, typnamespace = 'public'::regnamespace
            FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
            WHERE attrelid = ?::regclass AND attnum > 0 ORDER BY 1\
            """,
            row ->
                new InputTable.InputColumn(
                    row.getInt(1),
                    row.getString(2),
                    row.getBoolean(5)
                        ? new ColumnType(TypeKind.OTHER, "public", row.getString(3), "", List.of())
                        : ColumnType.ofBuiltIn(row.getString(3), ""),
                    row.getBoolean(4)),
            table);
    List<Integer> key =
        database.queryRows(
            "SELECT unnest(indkey) FROM pg_index WHERE indrelid = ?::regclass AND indisprimary",
            row -> row.getInt(1),
            table);
    InputTable inputTable =
        new InputTable(getTargetId(), new TableName("public", name), true, fields, key);
    tables.put(name, inputTable);
    runInTransaction(collector -> collector.recordSchemaChange(inputTable, true));
    return this;
  }

  /** Runs {@code statements} in one transaction, and captures each as a separate batch. */
  void commitStatements(String... statements) {
    runInTransaction(collector ->
        Stream.of(statements).forEach(statement -> executeAndCapture(statement, collector)));
  }

  void runInTransaction(Consumer<DeltaCollector> work) {
    StatementBatch batch = database.newBatch().add("BEGIN");
    DeltaCollector collector = collectorFactory.createCollector(database, batch);
    batch.execute();
    work.accept(collector);
    collector.prepareCommit(batch);
    batch.add("COMMIT").execute();
  }

  void executeAndCapture(String statement, DeltaCollector collector) {
    database.executeVerbatim(statement);
    tables.forEach((_, table) ->
        collector.recordChanges(table, drainLoggedRows(table, -1), drainLoggedRows(table, 1)));
  }

  private List<Object[]> drainLoggedRows(InputTable table, int weight) {
    return database.queryRows(
        "DELETE FROM shoveler.noted WHERE table_name = ? AND weight = ? RETURNING image::text",
        row -> {
          List<String> texts = PostgresLiterals.parseArray(row.getString(1)).elements();
          Object[] values = new Object[table.columns().size()];
          for (int i = 0; i < texts.size(); i++) {
            String text = texts.get(i);
            values[i] =
                text == null ? null : ColumnValues.parseValue(table.columns().get(i).type(), text);
          }
          return values;
        },
        table.name().name(),
        weight);
  }

  /** Creates and loads an immediate stream table in DIFFERENTIAL mode. */
  void createImmediateStream(String name, String query) {
    createStream(name, query, Duration.ZERO, RefreshMode.DIFFERENTIAL);
    assertMatchesQuery(name);
  }

  void createStream(String name, String query, Duration schedule, RefreshMode mode) {
    manager.createOrAlter(
        new StreamDefinition(StreamDefinition.parseName(name), query, schedule, mode));
    manager.buildPendingStreams();
  }

  /** Returns {@code column} of the stream table's row in {@code shoveler.stream_tables}. */
  String queryStreamColumn(String name, String column) {
    return queryFirstColumn(
            "SELECT "
                + column
                + " FROM shoveler.stream_tables WHERE table_name = "
                + Sql.quoteLiteral(name))
        .getFirst();
  }

  /**
   * Asserts that the stream table is ACTIVE, so needs no reload, and that its rows have the same
   * text representation as its query's result.
   */
  void assertMatchesQuery(String name) {
    String query = queryStreamColumn(name, "query");
    assertThat(queryStreamColumn(name, "status || coalesce(': ' || error, '')"))
        .as(query)
        .isEqualTo("ACTIVE");
    String columns =
        ResultTable.readColumns(database, Sql.quoteIdentifier(name)).stream()
            .map(ResultTable.ResultColumn::name)
            .filter(column -> !column.equals(ResultTable.ROW_ID))
            .map(Sql::quoteIdentifier)
            .collect(joining(", "));
    assertThat(
            queryFirstColumn("SELECT ROW(" + columns + ")::text FROM " + Sql.quoteIdentifier(name)))
        .as(query)
        .containsExactlyInAnyOrderElementsOf(
            queryFirstColumn("SELECT ROW(q.*)::text FROM (" + query + "\n) q"));
  }

  /**
   * Commits each of {@code transactions} and verifies the stream table after it. Semicolons
   * separate a transaction's batches.
   */
  void assertMaintained(String name, String... transactions) {
    for (String transaction : transactions) {
      commitStatements(transaction.split(";", -1));
      assertMatchesQuery(name);
    }
  }

  /** Returns the first column of each row of {@code query}. */
  List<String> queryFirstColumn(String query) {
    return database.queryVerbatim(query, row -> String.valueOf(row.getString(1)));
  }

  @Override
  public String getTargetId() {
    return "test";
  }

  @Override
  public List<InputTable> findTables(PostgresConnection connection, Set<String> names) {
    return tables.values().stream().filter(table -> names.contains(table.name().name())).toList();
  }

  @Override
  public void scanTable(
      PostgresConnection connection, InputTable table, Consumer<Object[]> rowConsumer) {
    throw new AssertionError(
        "Unexpected scan of local table " + table.name() + ", which must be read with SQL.");
  }

  @Override
  public void close() {
    database.close();
  }
}
