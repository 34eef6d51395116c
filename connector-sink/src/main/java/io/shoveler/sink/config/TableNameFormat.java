package io.shoveler.sink.config;

import io.shoveler.core.TableName;
import io.shoveler.core.change.SourceTableId;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Formats target table names. The first dot in {@code format} separates the schema from the table;
 * dots in substituted values do not.
 */
record TableNameFormat(String format) {
  private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{([^}]*)}");
  private static final List<String> PLACEHOLDER_NAMES =
      List.of("schema", "table", "database", "topic");
  private static final String DEFAULT_SCHEMA = "public";

  TableNameFormat {
    Optional<String> unknownPlaceholder =
        PLACEHOLDER
            .matcher(format)
            .results()
            .map(result -> result.group(1))
            .filter(name -> !PLACEHOLDER_NAMES.contains(name))
            .findFirst();
    if (unknownPlaceholder.isPresent()) {
      throw new IllegalArgumentException(
          "${"
              + unknownPlaceholder.get()
              + "} is not one of ${schema}, ${table}, ${database} and ${topic}");
    }
    if (format.isBlank() || format.endsWith(".")) {
      throw new IllegalArgumentException(
          "the format has no table name; the default is ${schema}.${table}");
    }
  }

  TableName formatTableName(SourceTableId tableId, String topic) {
    int dotIndex = format.indexOf('.');
    String schema =
        dotIndex < 0 ? "" : substitutePlaceholders(format.substring(0, dotIndex), tableId, topic);
    return new TableName(
        schema.isEmpty() ? DEFAULT_SCHEMA : schema,
        substitutePlaceholders(format.substring(dotIndex + 1), tableId, topic));
  }

  private static String substitutePlaceholders(
      String template, SourceTableId tableId, String topic) {
    return PLACEHOLDER
        .matcher(template)
        .replaceAll(placeholder ->
            Matcher.quoteReplacement(
                switch (placeholder.group(1)) {
                  case "schema" -> tableId.schema().isEmpty() ? DEFAULT_SCHEMA : tableId.schema();
                  case "table" -> tableId.table();
                  case "database" -> tableId.database();
                  default -> topic;
                }));
  }
}
