package io.shoveler.source.postgres;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.shoveler.core.Json;
import io.shoveler.core.TableName;
import io.shoveler.source.postgres.offsets.CapturedTableRegistry;
import io.shoveler.source.postgres.wal.TextTuple;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Handles table snapshot requests, which arrive through the WAL as logical messages or signal table
 * rows.
 */
public record SnapshotRequestHandler(String topicPrefix, CapturedTableRegistry tableRegistry) {
  public static final String MESSAGE_PREFIX = "shoveler.copy";

  private static final Logger LOG = LoggerFactory.getLogger(SnapshotRequestHandler.class);

  /**
   * Handles a logical message whose {@code content} is a schema-qualified table name or {@code *}.
   */
  void handleMessage(String content) {
    requestSnapshots(content, table -> content.equals("*") || content.equals(table.toString()));
  }

  /** Handles a row of Debezium's signal table, whose columns are an id, a type and JSON data. */
  void handleSignal(TextTuple row) {
    @Nullable String[] values = row.values();
    if (values.length < 3 || !"execute-snapshot".equals(values[1])) {
      return;
    }
    try {
      for (JsonNode name :
          Json.deserialize(requireNonNullElse(values[2], "{}"), JsonNode.class)
              .path("data-collections")) {
        Pattern pattern = Pattern.compile(name.asText(), Pattern.CASE_INSENSITIVE);
        requestSnapshots(
            name.asText(),
            table ->
                name.asText().equals(table.toSql()) || pattern.matcher(table.toString()).matches());
      }
    } catch (UncheckedIOException | PatternSyntaxException _) {
      LOG.warn(
          "Source {} is ignoring signal {}: its data is not JSON with regular expressions in data-collections",
          topicPrefix,
          values[0]);
    }
  }

  private void requestSnapshots(String requestedName, Predicate<TableName> tableFilter) {
    List<TableName> tables = tableRegistry.getTableNames().stream().filter(tableFilter).toList();
    if (tables.isEmpty()) {
      LOG.info(
          "Source {} is ignoring the snapshot request for {}: it matches no captured table",
          topicPrefix,
          requestedName);
    }
    tables.forEach(table -> tableRegistry.requestSnapshot(table, "a snapshot was requested"));
  }
}
