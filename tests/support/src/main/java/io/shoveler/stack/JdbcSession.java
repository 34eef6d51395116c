package io.shoveler.stack;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/** A {@link SqlSession} on a JDBC {@code connection}, which the caller closes. */
public record JdbcSession(Connection connection) implements SqlSession {
  @Override
  public List<List<@Nullable String>> queryRows(String sql) {
    List<List<@Nullable String>> rows = new ArrayList<>();
    try (Statement statement = connection.createStatement()) {
      if (statement.execute(sql)) {
        ResultSet resultSet = statement.getResultSet();
        int columnCount = resultSet.getMetaData().getColumnCount();
        while (resultSet.next()) {
          List<@Nullable String> row = new ArrayList<>();
          for (int column = 1; column <= columnCount; column++) {
            row.add(resultSet.getString(column));
          }
          rows.add(row);
        }
      }
      return rows;
    } catch (SQLException e) {
      throw buildFailure(sql, e);
    }
  }

  @Override
  public SequencedMap<String, String> queryColumnTypes(String query) {
    try (Statement statement = connection.createStatement();
        ResultSet resultSet = statement.executeQuery(query)) {
      ResultSetMetaData metadata = resultSet.getMetaData();
      SequencedMap<String, String> columnTypes = new LinkedHashMap<>();
      for (int column = 1; column <= metadata.getColumnCount(); column++) {
        columnTypes.put(metadata.getColumnName(column), metadata.getColumnTypeName(column));
      }
      return columnTypes;
    } catch (SQLException e) {
      throw buildFailure(query, e);
    }
  }

  @Override
  public RowDigest computeDigest(String query) {
    try {
      return RowDigest.of(connection, query);
    } catch (IllegalStateException e) {
      throw e.getCause() instanceof SQLException cause ? buildFailure(query, cause) : e;
    }
  }

  private static SqlSessionException buildFailure(String sql, SQLException cause) {
    return new SqlSessionException(sql + ": " + cause.getMessage(), cause);
  }
}
