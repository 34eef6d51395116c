package io.shoveler.stack;

import java.util.List;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/**
 * A session on Postgres or DuckDB, in this process or in another. Every method throws {@link
 * SqlSessionException} if the database reports an error.
 */
public interface SqlSession {
  /** Executes {@code sql} and returns its rows as text, or no rows if it has no result set. */
  List<List<@Nullable String>> queryRows(String sql);

  /** Returns the type name of each result column of {@code query}, by column name. */
  SequencedMap<String, String> queryColumnTypes(String query);

  RowDigest computeDigest(String query);

  /** Executes {@code statements} in auto-commit mode, unless one of them is {@code BEGIN}. */
  default void executeStatements(String... statements) {
    for (String statement : statements) {
      queryRows(statement);
    }
  }

  /** Returns the rows of {@code sql}, each as its values joined by spaces. */
  default List<String> queryLines(String sql) {
    return queryRows(sql).stream().map(row -> String.join(" ", row)).toList();
  }
}
