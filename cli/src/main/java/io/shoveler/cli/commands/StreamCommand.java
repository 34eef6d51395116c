package io.shoveler.cli.commands;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Sets;
import io.shoveler.cli.pipeline.ConnectorResolver;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.TableName;
import io.shoveler.core.db.DatabaseException;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.engine.state.StateSchema;
import io.shoveler.sink.SinkComponentFactory;
import io.shoveler.sink.config.StreamTableSettings;
import io.shoveler.streams.StreamDefinition;
import io.shoveler.streams.StreamTableManager;
import io.shoveler.streams.compiler.RefreshMode;
import io.shoveler.streams.runtime.StreamMaintenanceWorker;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/**
 * {@code shoveler stream}: manages stream tables directly in the database, whether or not a
 * connector is running.
 */
@Command(name = "stream", description = "Manages stream tables: tables that always equal a query.")
public final class StreamCommand {
  private static final Duration STATE_POLL_INTERVAL = Duration.ofSeconds(2);
  private static final String SINK_DESCRIPTION = "The sink connector's JSON file.";
  private static final String SUMMARY_SQL =
      """
      SELECT format('%s.%s: %s', table_schema, table_name, concat_ws(', ', status, refresh_mode, schedule,
          CASE WHEN published THEN 'published' END))
        || coalesce(E'\\n  refreshed in full, because ' || full_reason, '') || coalesce(E'\\n  ' || error, '')
      FROM shoveler.stream_tables\
      """;
  private static final String NAME_FILTER_SQL = " WHERE table_schema = ? AND table_name = ?";

  @Spec private @Nullable CommandSpec spec;

  /** The two arguments that identify a stream table. */
  static final class StreamTableArguments {
    @Parameters(index = "0", paramLabel = "SINK.json", description = SINK_DESCRIPTION)
    Path sinkFile = Path.of("");

    @Parameters(
        index = "1",
        paramLabel = "NAME",
        description = "The stream table. The default schema is public.")
    String name = "";

    TableName parseTableName() {
      return StreamDefinition.parseName(name);
    }
  }

  /** The options of a stream table other than its query. */
  static final class RefreshOptions {
    @Option(names = "--schedule", description = "immediate, or a duration such as 30s.")
    @Nullable String schedule;

    @Option(names = "--refresh-mode", description = "One of ${COMPLETION-CANDIDATES}.")
    @Nullable RefreshMode mode;

    @Option(
        names = "--publish",
        negatable = true,
        description = "Publish the result to a lake table of the same name.")
    @Nullable Boolean publish;

    StreamDefinition applyTo(StreamDefinition base, @Nullable String query) {
      return new StreamDefinition(
          base.name(),
          requireNonNullElse(query, base.query()),
          schedule == null ? base.schedule() : StreamDefinition.parseSchedule(schedule),
          requireNonNullElse(mode, base.mode()),
          requireNonNullElse(publish, base.publish()));
    }
  }

  @Command(
      name = "create",
      description =
          "Creates and loads a stream table. The default schedule is immediate, and the default refresh mode is AUTO.")
  int createStreamTable(
      @Mixin StreamTableArguments arguments,
      @Parameters(index = "2", paramLabel = "QUERY", description = "A single SELECT.") String query,
      @Mixin RefreshOptions refreshOptions) {
    return changeAndPrintStatus(
        arguments,
        streamTables -> {
          if (streamTables.findDefinition(arguments.parseTableName()).isPresent()) {
            throw new ShovelerException(
                "Stream table "
                    + arguments.parseTableName()
                    + " already exists. Change it with: shoveler stream alter");
          }
          StreamDefinition defaults =
              new StreamDefinition(
                  arguments.parseTableName(), query, Duration.ZERO, RefreshMode.AUTO);
          streamTables.createOrAlter(refreshOptions.applyTo(defaults, null));
          streamTables.refreshStream(arguments.parseTableName(), false);
        });
  }

  @Command(
      name = "alter",
      description = "Alters a stream table. A new query or refresh mode reloads it.")
  int alterStreamTable(
      @Mixin StreamTableArguments arguments,
      @Option(names = "--query", description = "A single SELECT.") @Nullable String query,
      @Mixin RefreshOptions refreshOptions) {
    return changeAndPrintStatus(
        arguments,
        streamTables -> {
          streamTables.createOrAlter(
              refreshOptions.applyTo(
                  streamTables.getDefinition(arguments.parseTableName()), query));
          streamTables.refreshStream(arguments.parseTableName(), false);
        });
  }

  @Command(
      name = "refresh",
      description = "Refreshes a stream table now, and resumes it if it is suspended.")
  int refreshStreamTable(
      @Mixin StreamTableArguments arguments,
      @Option(names = "--rebuild", description = "Recompute the stream table in full.")
          boolean rebuild) {
    return changeAndPrintStatus(
        arguments, streamTables -> streamTables.refreshStream(arguments.parseTableName(), rebuild));
  }

  @Command(name = "drop", description = "Drops a stream table and its rows.")
  int dropStreamTable(@Mixin StreamTableArguments arguments) {
    return runWithConnection(
        arguments.sinkFile,
        (_, streamTables) -> {
          streamTables.dropStream(arguments.parseTableName());
          getOutputWriter().println("Dropped " + arguments.parseTableName() + ".");
          return 0;
        });
  }

  @Command(name = "list", description = "Lists the stream tables of the sink's database.")
  int listStreamTables(
      @Parameters(paramLabel = "SINK.json", description = SINK_DESCRIPTION) Path sinkFile) {
    return runWithConnection(
        sinkFile,
        (database, _) -> {
          printQueryResult(database, SUMMARY_SQL + " ORDER BY table_schema, table_name");
          return 0;
        });
  }

  @Command(
      name = "explain",
      description = "Shows a stream table's inputs, the size of its state and its refresh SQL.")
  int explainStreamTable(@Mixin StreamTableArguments arguments) {
    TableName name = arguments.parseTableName();
    return runWithConnection(
        arguments.sinkFile,
        (database, streamTables) -> {
          String query = streamTables.getDefinition(name).query();
          printQueryResult(database, SUMMARY_SQL + NAME_FILTER_SQL, name.schema(), name.name());
          getOutputWriter().println("Query: " + query);
          printQueryResult(
              database,
              "SELECT format('Reads %s.%s (%s)', source_schema, source_table, array_to_string(columns, ', '))"
                  + " FROM shoveler.dependencies"
                  + NAME_FILTER_SQL,
              name.schema(),
              name.name());
          printQueryResult(
              database,
              "SELECT format('Keeps %s in schema %s', pg_size_pretty(sum(pg_total_relation_size(c.oid))), state_schema)"
                  + " FROM shoveler.stream_tables JOIN pg_class c ON relnamespace = to_regnamespace(state_schema)"
                  + NAME_FILTER_SQL
                  + " AND relkind = 'r' GROUP BY state_schema",
              name.schema(),
              name.name());
          streamTables
              .findDeltaSql(name)
              .ifPresent(sql -> getOutputWriter().println("Refreshed by:\n" + sql));
          return 0;
        });
  }

  @Command(
      name = "serve",
      description =
          "Refreshes the stream tables continuously until it is stopped, as a running sink does.")
  int serveStreamTables(
      @Parameters(paramLabel = "SINK.json", description = SINK_DESCRIPTION) Path sinkFile)
      throws InterruptedException {
    Map<String, String> settings = ConnectorResolver.readSinkSettings(sinkFile);
    SinkComponentFactory sinkComponents = ConnectorResolver.createSinkComponents(settings);
    List<StreamDefinition> definitions = new StreamTableSettings(settings).getDefinitions();
    try (PostgresConnection database = sinkComponents.openConnection()) {
      StateSchema.installOrMigrate(database);
    }
    StreamMaintenanceWorker worker =
        new StreamMaintenanceWorker(
            sinkComponents.getConnectorName(),
            sinkComponents.getEngineSettings().database(),
            sinkComponents.createStreamInputs(),
            definitions);
    try (worker) {
      getOutputWriter().println("Serving the stream tables. Stop with Ctrl-C.");
      for (Set<String> printedStates = Set.of(); ; Thread.sleep(STATE_POLL_INTERVAL)) {
        printedStates = printChangedStates(sinkComponents, printedStates);
      }
    }
  }

  /**
   * Prints the stream table states that are not in {@code printedStates}, and returns all current
   * states.
   */
  private Set<String> printChangedStates(
      SinkComponentFactory sinkComponents, Set<String> printedStates) {
    try (PostgresConnection database = sinkComponents.openConnection()) {
      Set<String> states = new TreeSet<>(database.queryRows(SUMMARY_SQL, row -> row.getString(1)));
      Sets.difference(states, printedStates).forEach(getOutputWriter()::println);
      getOutputWriter().flush();
      return states;
    } catch (DatabaseException _) {
      // The worker logs that the database is unavailable, and retries.
      return printedStates;
    }
  }

  /**
   * Applies {@code change} and prints the stream table's status. Returns exit code 1 if it is
   * suspended.
   */
  private int changeAndPrintStatus(
      StreamTableArguments arguments, Consumer<StreamTableManager> change) {
    TableName name = arguments.parseTableName();
    return runWithConnection(
        arguments.sinkFile,
        (database, streamTables) -> {
          change.accept(streamTables);
          printQueryResult(database, SUMMARY_SQL + NAME_FILTER_SQL, name.schema(), name.name());
          String suspendedSql =
              "SELECT FROM shoveler.stream_tables" + NAME_FILTER_SQL + " AND status = 'SUSPENDED'";
          return database.hasRows(suspendedSql, name.schema(), name.name()) ? 1 : 0;
        });
  }

  private static int runWithConnection(
      Path sinkFile, BiFunction<PostgresConnection, StreamTableManager, Integer> action) {
    SinkComponentFactory sinkComponents =
        ConnectorResolver.createSinkComponents(ConnectorResolver.readSinkSettings(sinkFile));
    try (PostgresConnection database = sinkComponents.openConnection()) {
      StateSchema.installOrMigrate(database);
      return action.apply(
          database, new StreamTableManager(database, sinkComponents.createStreamInputs()));
    }
  }

  private void printQueryResult(PostgresConnection database, String query, Object... parameters) {
    database
        .queryRows(query, row -> row.getString(1), parameters)
        .forEach(getOutputWriter()::println);
  }

  private PrintWriter getOutputWriter() {
    return requireNonNull(spec).commandLine().getOut();
  }
}
