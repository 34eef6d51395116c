package io.shoveler.core.db;

import static java.util.Objects.requireNonNull;

import io.shoveler.core.ShovelerException;
import java.sql.SQLException;
import java.util.Properties;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.postgresql.Driver;

/**
 * The connection settings of a Postgres database. The URL may contain a password, so it is never
 * logged.
 */
public record DatabaseSettings(String url, @Nullable String username, @Nullable String password) {
  /** Matches valid URLs. The driver would log an invalid URL, including any password in it. */
  private static final Pattern URL_PATTERN =
      Pattern.compile(
          "jdbc:postgresql:(//(([^/?:@,\\[]*|\\[[^/?@]*])(:\\d{1,5})?,?)++/|//(?![^?]))?+([^/?%]|%\\p{XDigit}{2})*+(\\?([^%]|%\\p{XDigit}{2})*+)?");

  /**
   * Returns the database name in {@code url}, or an empty string if the URL is malformed. {@link
   * #connect()} reports a malformed URL.
   */
  public static String parseDatabaseName(String url) {
    Properties urlProperties = parseUrl(url, new Properties());
    return urlProperties == null ? "" : urlProperties.getProperty("PGDBNAME", "");
  }

  private static @Nullable Properties parseUrl(String url, Properties defaults) {
    return URL_PATTERN.matcher(url).matches() ? Driver.parseURL(url, defaults) : null;
  }

  public PostgresConnection connect() {
    return connect(new Properties());
  }

  /**
   * Opens a connection that closes when a result exceeds {@code maxResultBytes}; see {@link
   * DatabaseException#isResultTooLarge}.
   */
  public PostgresConnection connectWithResultLimit(long maxResultBytes) {
    Properties properties = new Properties();
    properties.setProperty("maxResultBuffer", Long.toString(maxResultBytes));
    return connect(properties);
  }

  private PostgresConnection connect(Properties properties) {
    if (username != null) {
      properties.setProperty("user", username);
    }
    if (password != null) {
      properties.setProperty("password", password);
    }
    properties.setProperty("ApplicationName", "shoveler");
    properties.setProperty("tcpKeepAlive", "true");
    properties.setProperty("prepareThreshold", "1");
    // The detail of a server error contains row values, and errors are logged.
    properties.setProperty("logServerErrorDetail", "false");
    if (parseUrl(url, properties) == null) {
      throw new ShovelerException(
          "connection.url is not of the form jdbc:postgresql://host:5432/database.");
    }
    try {
      // DriverManager does not find drivers in a plugin class loader.
      return new PostgresConnection(requireNonNull(new Driver().connect(url, properties)));
    } catch (SQLException e) {
      throw new DatabaseException(e);
    }
  }

  @Override
  public String toString() {
    return "Postgres as " + username;
  }
}
