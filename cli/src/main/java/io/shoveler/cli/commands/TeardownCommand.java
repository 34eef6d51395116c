package io.shoveler.cli.commands;

import io.shoveler.cli.pipeline.ConnectorResolver;
import io.shoveler.cli.teardown.TargetTeardownPlanner;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.Sql;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.sink.SinkComponentFactory;
import io.shoveler.source.SourceInspector;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/**
 * {@code shoveler teardown}: prints the SQL that removes Shoveler's objects from the source and the
 * target.
 */
@Command(
    name = "teardown",
    description =
        "Prints, but does not run, the SQL that removes the slot, publication, triggers and state.")
public final class TeardownCommand implements Runnable {
  enum PipelineSide {
    SOURCE,
    TARGET
  }

  @Mixin private SinkArguments files = new SinkArguments();

  @Option(
      names = "--only",
      description =
          "Print only the SQL for one database, to pipe to psql: ${COMPLETION-CANDIDATES}.")
  private @Nullable PipelineSide only;

  @Override
  public void run() {
    Optional<Map<String, String>> sourceSettings =
        only == PipelineSide.TARGET ? Optional.empty() : files.readSourceSettings();
    if (only == PipelineSide.SOURCE && sourceSettings.isEmpty()) {
      throw new ShovelerException("--only source requires SOURCE.json before SINK.json.");
    }
    List<String> lines = new ArrayList<>();
    lines.add(
        Sql.formatComment(
            "Stop and delete the connectors first. Tables and their rows are retained."));
    sourceSettings.ifPresent(settings -> appendSourceSql(settings, lines));
    if (only != PipelineSide.SOURCE) {
      appendTargetSql(ConnectorResolver.createSinkComponents(files.readSinkSettings()), lines);
    }
    lines.forEach(System.out::println);
  }

  private static void appendSourceSql(Map<String, String> settings, List<String> lines) {
    try (var source = DatabaseChecks.connectTo("source", () -> new SourceInspector(settings))) {
      lines.add(
          "\n"
              + Sql.formatComment(
                  "On the source, in database " + settings.get("database.dbname") + ":"));
      lines.addAll(source.buildTeardownSql());
    }
  }

  private static void appendTargetSql(SinkComponentFactory sink, List<String> lines) {
    try (PostgresConnection database = DatabaseChecks.connectTo("target", sink::openConnection)) {
      String databaseName =
          database.queryFirst("SELECT current_database()", row -> row.getString(1)).orElseThrow();
      lines.add("\n" + Sql.formatComment("On the target, in database " + databaseName + ":"));
      lines.add("BEGIN;");
      lines.addAll(
          new TargetTeardownPlanner(database, sink.getTargetId(), sink.createScope())
              .buildStatements());
      lines.add("COMMIT;");
    }
  }
}
