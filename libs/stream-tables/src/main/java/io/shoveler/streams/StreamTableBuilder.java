package io.shoveler.streams;

import io.shoveler.core.Json;
import io.shoveler.core.TableName;
import io.shoveler.core.TransientException;
import io.shoveler.core.db.DatabaseException;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.core.db.StatementBatch;
import io.shoveler.streams.StreamTable.StreamStatus;
import io.shoveler.streams.compiler.CompiledQuery;
import io.shoveler.streams.compiler.InputTable;
import io.shoveler.streams.compiler.InvalidQueryException;
import io.shoveler.streams.compiler.QueryAnalysis;
import io.shoveler.streams.compiler.QueryCompiler;
import io.shoveler.streams.compiler.QueryText;
import io.shoveler.streams.compiler.RefreshFunctionGenerator;
import io.shoveler.streams.compiler.ResultTable;
import io.shoveler.streams.compiler.StreamInput;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Compiles a stream table into a new schema and starts capturing its input deltas, within the
 * caller's transaction. Writers are blocked only during the last few statements.
 */
final class StreamTableBuilder {
  private final PostgresConnection database;
  private final InputTableProvider inputProvider;
  private final StreamDefinition definition;
  private final QueryText query;
  private final StreamCatalog catalog;
  private final Optional<StreamTable> existingStream;
  private final List<InputTable> candidateInputs;
  private @Nullable String buildSchema;
  private @Nullable CompiledQuery compiledQuery;

  StreamTableBuilder(
      PostgresConnection database, InputTableProvider inputProvider, StreamDefinition definition) {
    this.database = database;
    this.inputProvider = inputProvider;
    this.definition = definition;
    this.query = new QueryText(definition.query());
    this.catalog = StreamCatalog.readCatalog(database);
    this.existingStream = catalog.findStream(definition.name());
    this.candidateInputs = findCandidateInputs(catalog);
  }

  /** Returns the tables that the query may reference. */
  private List<InputTable> findCandidateInputs(StreamCatalog streamCatalog) {
    Map<TableName, InputTable> tablesByName = new LinkedHashMap<>();
    inputProvider
        .findTables(database, query.getIdentifiers())
        .forEach(table -> tablesByName.putIfAbsent(table.name(), table));
    for (StreamTable stream : streamCatalog.streams()) {
      if (stream.status() == StreamStatus.ACTIVE && !stream.getName().equals(definition.name())) {
        tablesByName.putIfAbsent(stream.getName(), InitialLoader.toInputTable(stream));
      }
    }
    return tablesByName.values().stream()
        .filter(table -> query.mayReference(table.name()))
        .toList();
  }

  /**
   * Compiles the query. If it is invalid, rolls back everything that was created and returns the
   * error.
   */
  Optional<InvalidQueryException> compileQuery() {
    long buildNumber =
        database
            .queryFirst("SELECT nextval('shoveler.stream_builds')", r -> r.getLong(1))
            .orElseThrow();
    String schemaName = "shoveler_stream_" + buildNumber;
    database.execute("SAVEPOINT build");
    InvalidQueryException rejection;
    try {
      compiledQuery = compileIntoSchema(schemaName);
      buildSchema = schemaName;
      return Optional.empty();
    } catch (DatabaseException e) {
      rejection = InvalidQueryException.of(e);
    } catch (InvalidQueryException e) {
      rejection = e;
    }
    database.execute("ROLLBACK TO build");
    return Optional.of(rejection);
  }

  private CompiledQuery compileIntoSchema(String schemaName) {
    TableName name = definition.name();
    if (!existingStream.map(StreamTable::hasTable).orElse(false)
        && (database.hasRows("SELECT WHERE to_regclass(?) IS NOT NULL", name.toSql())
            || inputProvider.findTables(database, Set.of(name.name())).stream()
                .anyMatch(t -> t.name().equals(name)))) {
      throw new InvalidQueryException(
          "another table is already named " + name + "; choose a different name", false);
    }
    database.execute("CREATE SCHEMA " + schemaName);
    Map<InputTable, InputTable> tables = new LinkedHashMap<>();
    candidateInputs.forEach(table -> tables.put(withOriginalColumnNames(table), table));
    QueryAnalysis analysis = new QueryAnalysis(database, schemaName, query, tables);
    int depth = 0;
    for (InputTable table : analysis.getInputTables().values()) {
      if (table.target().equals(InputTable.STREAM_TARGET)) {
        StreamTable upstream = catalog.getStream(table.name());
        if (findDependents(catalog).contains(upstream)) {
          throw new InvalidQueryException(
              "it would read its own result through "
                  + table.name()
                  + "; remove the dependency cycle",
              false);
        }
        depth = Math.max(depth, upstream.getDependencyDepth() + 1);
      }
    }
    return new QueryCompiler(
            database, schemaName, definition.name(), query, definition.mode(), analysis)
        .compileQuery(depth);
  }

  private InputTable withOriginalColumnNames(InputTable table) {
    return findPreviousCompilation().stream()
        .flatMap(previous -> previous.inputs().stream())
        .filter(input -> !input.isStreamTable() && input.table().isSameTable(table))
        .map(input -> table.withColumnNamesOf(input.table()))
        .findFirst()
        .orElse(table);
  }

  private Optional<CompiledQuery> findPreviousCompilation() {
    return existingStream
        .filter(s -> s.definition().query().equals(definition.query()))
        .map(StreamTable::compiledQuery);
  }

  private List<StreamTable> findDependents(StreamCatalog streamCatalog) {
    return existingStream
        .map(stream -> streamCatalog.findDependents(stream, _ -> true))
        .orElse(List.of());
  }

  /**
   * Replaces the stream table's previous build and catalog row with the outcome of {@link
   * #compileQuery}.
   */
  void installBuild(
      Optional<InvalidQueryException> rejection, @Nullable String connector, Duration lockTimeout) {
    StreamTransactions.blockWriters(database, lockTimeout);
    StreamCatalog currentCatalog = StreamCatalog.readCatalog(database);
    if (!findCandidateInputs(currentCatalog).equals(candidateInputs)) {
      throw new TransientException(
          "The input tables of stream table " + definition.name() + " changed during compilation.");
    }
    existingStream.ifPresent(stream -> dropBuild(database, stream));
    boolean hasTable = existingStream.map(StreamTable::hasTable).orElse(false);
    StatementBatch batch = database.newBatch();
    if (buildSchema != null && compiledQuery != null) {
      for (StreamInput input : compiledQuery.inputs()) {
        if (input.isStreamTable()) {
          database.executeVerbatim(
              RefreshFunctionGenerator.buildCaptureTriggersSql(buildSchema, input));
        }
      }
      if (!hasTable) {
        database.createSchemaIfAbsent(definition.name().schema());
        database.executeVerbatim("CREATE TABLE " + definition.name().toSql() + " ()");
        new ResultTable(definition.name(), compiledQuery.columns()).resetTable(database);
      }
      findDependents(currentCatalog)
          .forEach(stream -> StreamCatalog.setStatus(batch, stream, StreamStatus.PENDING));
    }
    StreamStatus status =
        rejection
            .map(r -> r.isMissingTable() ? StreamStatus.WAITING : StreamStatus.SUSPENDED)
            .orElse(StreamStatus.LOADING);
    batch
        .add(
            """
            INSERT INTO shoveler.streams (table_schema, table_name, target, connector, query,
              schedule_ms, requested_mode, publish, status, error, has_table, build, compiled)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
            ON CONFLICT (table_schema, table_name) DO UPDATE SET target = excluded.target,
              connector = excluded.connector, query = excluded.query, schedule_ms = excluded.schedule_ms,
              requested_mode = excluded.requested_mode, status = excluded.status, error = excluded.error,
              has_table = excluded.has_table, build = excluded.build, compiled = excluded.compiled, loaded = false,
              publish = excluded.publish\
            """,
            definition.name().schema(),
            definition.name().name(),
            inputProvider.getTargetId(),
            connector,
            definition.query(),
            definition.schedule().toMillis(),
            definition.mode().name(),
            definition.publish(),
            status.name(),
            rejection.map(InvalidQueryException::getMessage).orElse(null),
            hasTable || buildSchema != null,
            buildSchema,
            Optional.ofNullable(compiledQuery)
                .or(this::findPreviousCompilation)
                .map(Json::serialize)
                .orElse(null))
        .execute();
  }

  static void dropBuild(PostgresConnection database, StreamTable stream) {
    if (stream.buildSchema() != null) {
      database.execute("DROP SCHEMA IF EXISTS " + stream.buildSchema() + " CASCADE");
    }
  }
}
