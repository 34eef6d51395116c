package io.shoveler.core.db;

import com.google.common.base.Stopwatch;
import io.shoveler.core.Sql;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A Postgres connection for use by one thread at a time. Each round trip autocommits unless a
 * {@code BEGIN} precedes it, so {@code BEGIN} and {@code COMMIT} can be batched with other
 * statements.
 */
public final class PostgresConnection implements AutoCloseable {
  /** Maps the current row of a result set to a value. */
  public interface RowMapper<T> {
    T mapRow(ResultSet row) throws SQLException;
  }

  private final Connection connection;
  private final Stopwatch sinceLastKeepAlive = Stopwatch.createStarted();

  public PostgresConnection(Connection connection) {
    this.connection = connection;
  }

  public Connection getJdbcConnection() {
    return connection;
  }

  public StatementBatch newBatch() {
    return new StatementBatch(connection);
  }

  public void execute(String sql, @Nullable Object... parameters) {
    newBatch().add(sql, parameters).execute();
  }

  /** Executes SQL without bind parameters, so a question mark in {@code sql} is an operator. */
  public void executeVerbatim(String sql) {
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      statement.execute(sql);
    } catch (SQLException e) {
      throw new DatabaseException(e);
    }
  }

  public <T> List<T> queryRows(String sql, RowMapper<T> mapper, @Nullable Object... parameters) {
    List<T> rows = new ArrayList<>();
    newBatch().addQuery(sql, row -> rows.add(mapper.mapRow(row)), parameters).execute();
    return rows;
  }

  /** Runs a query like {@link #executeVerbatim}, without caching a prepared statement. */
  public <T> List<T> queryVerbatim(String sql, RowMapper<T> mapper) {
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      ResultSet result = statement.executeQuery(sql);
      List<T> rows = new ArrayList<>();
      while (result.next()) {
        rows.add(mapper.mapRow(result));
      }
      return rows;
    } catch (SQLException e) {
      throw new DatabaseException(e);
    }
  }

  public <T> Optional<T> queryFirst(
      String sql, RowMapper<T> mapper, @Nullable Object... parameters) {
    return queryRows(sql, mapper, parameters).stream().findFirst();
  }

  /**
   * Creates the schema if it does not exist. Unlike IF NOT EXISTS, this requires no CREATE
   * privilege when it exists.
   */
  public void createSchemaIfAbsent(String name) {
    if (!hasRows("SELECT FROM pg_namespace WHERE nspname = ?", name)) {
      execute("CREATE SCHEMA " + Sql.quoteIdentifier(name));
    }
  }

  /**
   * Resets the idle-in-transaction timeout, at most once per second. Call it between long steps of
   * a transaction.
   */
  public void keepAlive() {
    if (sinceLastKeepAlive.elapsed().toSeconds() > 0) {
      execute("SELECT");
      sinceLastKeepAlive.reset().start();
    }
  }

  /** Returns whether the query returns at least one row. */
  public boolean hasRows(String sql, @Nullable Object... parameters) {
    return queryFirst(sql, _ -> true, parameters).isPresent();
  }

  /** Closes the connection, which rolls back an open transaction. */
  @Override
  public void close() {
    try {
      connection.close();
    } catch (SQLException e) {
      throw new DatabaseException(e);
    }
  }
}
