package io.shoveler.core.db;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class DatabaseExceptionTest {
  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          08006, true,  false
          40001, true,  false
          40P01, true,  false
          53100, true,  false
          57P01, true,  false
          55P03, true,  false
          25P03, true,  false
          25006, true,  false
          22003, false, true
          23505, false, true
          54000, false, true
          P0001, false, true
          25P02, false, false
          55000, false, false
          42P01, false, false
               , false, false
          """)
  void classifiesSqlState(@Nullable String code, boolean retriable, boolean badData) {
    var error = new DatabaseException(new SQLException("failed", code));
    assertThat(error.isRetriable()).isEqualTo(retriable);
    assertThat(error.isBadData()).isEqualTo(badData);
  }

  @Test
  void matchesCodeAndClass() {
    var cause = new SQLException("failed", "28P01");
    var error = new DatabaseException(cause);
    assertThat(error.hasSqlState(SqlState.UNDEFINED_TABLE, SqlState.INVALID_PASSWORD)).isTrue();
    assertThat(error.hasSqlState(SqlState.INVALID_AUTHORIZATION_CLASS)).isTrue();
    assertThat(error.hasSqlState(SqlState.INVALID_AUTHORIZATION_SPECIFICATION)).isFalse();
    assertThat(SqlState.INVALID_PASSWORD.matches(cause)).isTrue();
    assertThat(SqlState.INVALID_PASSWORD.matches(new SQLException("failed"))).isFalse();
    assertThat(SqlState.INVALID_PASSWORD.matches(new IllegalStateException("28P01"))).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"42P05, true", "26000, true", "42P01, false"})
  void suggestsPoolerSettingForPreparedStatementErrors(String code, boolean expected) {
    String message = new DatabaseException(new SQLException("failed", code)).getMessage();
    assertThat(message.contains("prepareThreshold=0")).isEqualTo(expected);
  }
}
