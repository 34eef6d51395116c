package io.shoveler.stack.oracle;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.shoveler.stack.LocalPostgres;
import java.nio.file.Path;
import java.util.Properties;
import java.util.stream.Stream;
import org.postgresql.Driver;

/** Builds the SQL with which DuckDB attaches a lake. */
public final class DuckLakeSql {
  /** Makes the attached lake the current catalog. */
  static final String USE_LAKE_SQL = "USE lake";

  private DuckLakeSql() {}

  /**
   * Returns the statement that attaches a lake as {@code lake}. Its catalog is on a local server
   * that requires no password.
   *
   * @param options additional ATTACH options, such as {@code READ_ONLY}
   */
  public static String buildAttachSql(String catalogUrl, String metadataSchema, String... options) {
    Properties urlProperties =
        requireNonNull(Driver.parseURL(catalogUrl, null), "not a Postgres JDBC URL");
    String catalog =
        "ducklake:postgres:host=%s port=%s dbname=%s user=%s"
            .formatted(
                urlProperties.getProperty("PGHOST"),
                urlProperties.getProperty("PGPORT"),
                escapeConnectionValue(urlProperties.getProperty("PGDBNAME")),
                escapeConnectionValue(urlProperties.getProperty("user", LocalPostgres.USER)));
    return Stream.concat(
            Stream.of("METADATA_SCHEMA " + quoteLiteral(metadataSchema)), Stream.of(options))
        .collect(joining(", ", "ATTACH " + quoteLiteral(catalog) + " AS lake (", ")"));
  }

  /** Returns the ATTACH option that stores the lake's files in {@code dataDirectory}. */
  public static String buildDataPathOption(Path dataDirectory) {
    return "DATA_PATH " + quoteLiteral(dataDirectory + "/");
  }

  private static String escapeConnectionValue(String value) {
    return value.replaceAll("[\\s'\\\\]", "\\\\$0");
  }

  private static String quoteLiteral(String text) {
    return "'" + text.replace("'", "''") + "'";
  }
}
