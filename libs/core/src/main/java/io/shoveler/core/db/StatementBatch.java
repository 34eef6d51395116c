package io.shoveler.core.db;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A batch of statements that is sent in one round trip. The statements run in order, and a failure
 * skips the remaining ones. Row callbacks run after all statements have succeeded.
 *
 * <p>Parameters are scalars, {@code byte[]}, or arrays of {@code long}, {@code int}, their boxed
 * types, {@code Short}, {@code Boolean}, {@code Float}, {@code Double}, {@code String} or {@code
 * byte[]}.
 */
public final class StatementBatch {
  /** A callback that is invoked for each row of a result. */
  public interface RowCallback {
    void processRow(ResultSet row) throws SQLException;
  }

  private final Connection connection;
  private final List<String> statements = new ArrayList<>();
  private final List<@Nullable RowCallback> callbacks = new ArrayList<>();
  private final List<@Nullable Object> parameters = new ArrayList<>();

  StatementBatch(Connection connection) {
    this.connection = connection;
  }

  /** Adds {@code sql}, which must be exactly one statement. */
  public StatementBatch add(String sql, @Nullable Object... values) {
    return addStatement(sql, null, values);
  }

  public StatementBatch addQuery(String sql, RowCallback callback, @Nullable Object... values) {
    return addStatement(sql, callback, values);
  }

  /** Executes the added statements, if any, and clears this batch for reuse. */
  public void execute() {
    if (statements.isEmpty()) {
      return;
    }
    try (PreparedStatement statement =
        connection.prepareStatement(String.join(";\n", statements))) {
      for (int i = 0; i < parameters.size(); i++) {
        statement.setObject(i + 1, parameters.get(i));
      }
      statement.execute();
      for (RowCallback callback : callbacks) {
        if (callback != null) {
          ResultSet rows = statement.getResultSet();
          while (rows.next()) {
            callback.processRow(rows);
          }
        }
        statement.getMoreResults();
      }
    } catch (SQLException e) {
      throw new DatabaseException(e);
    } finally {
      statements.clear();
      callbacks.clear();
      parameters.clear();
    }
  }

  private StatementBatch addStatement(
      String sql, @Nullable RowCallback callback, @Nullable Object[] values) {
    statements.add(sql);
    callbacks.add(callback);
    Collections.addAll(parameters, values);
    return this;
  }
}
