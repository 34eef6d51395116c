package io.shoveler.source.config;

import io.debezium.connector.postgresql.PostgresConnectorConfig;
import io.debezium.jdbc.JdbcConfiguration;
import io.shoveler.core.db.DatabaseException;
import io.shoveler.core.db.PostgresConnection;
import java.sql.SQLException;
import java.util.Map;

/**
 * A session on the source database.
 *
 * @param moneyScale the fraction digits of the database's currency, read before the session
 *     overrides {@code lc_monetary}
 */
public record SourceDatabase(PostgresConnection database, int moneyScale) {
  /** {@code row_security} is off so that a snapshot fails instead of silently omitting rows. */
  private static final String SESSION_SETTINGS_SQL =
      """
      SET TimeZone = 'UTC'; SET IntervalStyle = postgres; SET bytea_output = hex;
      SET extra_float_digits = 3; SET lc_monetary = 'C'; SET standard_conforming_strings = on;
      SET statement_timeout = 0; SET idle_in_transaction_session_timeout = 0; SET row_security = off;
      SET default_transaction_isolation = 'read committed'; SET jit = off\
      """;

  static SourceDatabase open(PostgresConnectorConfig config, Map<String, String> properties) {
    var jdbcConfig =
        config
            .getJdbcConfig()
            .edit()
            .with("binaryTransfer", false)
            .with("logServerErrorDetail", false)
            .withDefault("tcpKeepAlive", true);
    properties.forEach(jdbcConfig::with);
    try {
      // Debezium's wrapper holds only the JDBC connection, which is closed together with the
      // database.
      PostgresConnection database =
          new PostgresConnection(
              new io.debezium.connector.postgresql.connection.PostgresConnection(
                      JdbcConfiguration.adapt(jdbcConfig.build()), "shoveler")
                  .connection());
      database.getJdbcConnection().setAutoCommit(true);
      int moneyScale =
          database
              .queryVerbatim("SELECT scale(1::money::numeric)", row -> row.getInt(1))
              .getFirst();
      database.executeVerbatim(SESSION_SETTINGS_SQL);
      return new SourceDatabase(database, moneyScale);
    } catch (SQLException e) {
      throw new DatabaseException(e);
    }
  }
}
