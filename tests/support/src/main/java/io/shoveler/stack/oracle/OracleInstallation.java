package io.shoveler.stack.oracle;

import io.shoveler.stack.SqlSession;

/**
 * The version of a DuckDB, such as {@code v2.0.1}, and whether the {@code ducklake} and {@code
 * postgres} extensions are installed for it.
 */
record OracleInstallation(String version, boolean hasExtensions) {
  private static final String HAS_EXTENSIONS_SQL =
      """
      SELECT count(*) = 2 FROM duckdb_extensions()
      WHERE installed AND extension_name IN ('ducklake', 'postgres_scanner')\
      """;

  static OracleInstallation from(SqlSession session) {
    return new OracleInstallation(
        session.queryLines("SELECT version()").getFirst(),
        Boolean.parseBoolean(session.queryLines(HAS_EXTENSIONS_SQL).getFirst()));
  }

  String describeMissingExtensions() {
    return "The ducklake and postgres extensions are not installed for DuckDB %s. In that version of DuckDB, run: INSTALL ducklake; INSTALL postgres"
        .formatted(version);
  }
}
