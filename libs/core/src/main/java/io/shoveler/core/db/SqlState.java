package io.shoveler.core.db;

import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * SQLSTATE codes and classes, named as in the "PostgreSQL Error Codes" appendix. A class matches
 * every code that starts with its two characters.
 */
public enum SqlState {
  CONNECTION_EXCEPTION_CLASS("08"),
  DATA_EXCEPTION_CLASS("22"),
  INTEGRITY_CONSTRAINT_VIOLATION_CLASS("23"),
  INVALID_AUTHORIZATION_CLASS("28"),
  TRANSACTION_ROLLBACK_CLASS("40"),
  INSUFFICIENT_RESOURCES_CLASS("53"),
  PROGRAM_LIMIT_EXCEEDED_CLASS("54"),
  OPERATOR_INTERVENTION_CLASS("57"),

  CONNECTION_FAILURE("08006"),
  /** Raised by the JDBC driver, never by the server. */
  COMMUNICATION_ERROR("08S01"),
  FEATURE_NOT_SUPPORTED("0A000"),
  READ_ONLY_SQL_TRANSACTION("25006"),
  IDLE_IN_TRANSACTION_SESSION_TIMEOUT("25P03"),
  INVALID_SQL_STATEMENT_NAME("26000"),
  INVALID_AUTHORIZATION_SPECIFICATION("28000"),
  INVALID_PASSWORD("28P01"),
  DEPENDENT_OBJECTS_STILL_EXIST("2BP01"),
  INVALID_CATALOG_NAME("3D000"),
  INVALID_SCHEMA_NAME("3F000"),
  INSUFFICIENT_PRIVILEGE("42501"),
  SYNTAX_ERROR("42601"),
  UNDEFINED_COLUMN("42703"),
  DATATYPE_MISMATCH("42804"),
  UNDEFINED_TABLE("42P01"),
  DUPLICATE_PREPARED_STATEMENT("42P05"),
  OBJECT_NOT_IN_PREREQUISITE_STATE("55000"),
  OBJECT_IN_USE("55006"),
  LOCK_NOT_AVAILABLE("55P03"),
  RAISE_EXCEPTION("P0001");

  private final String code;

  SqlState(String code) {
    this.code = code;
  }

  /** Returns the five characters of a code, or the two characters of a class. */
  public String getCode() {
    return code;
  }

  /**
   * Returns whether {@code error} is a {@link DatabaseException} or SQLException with this state.
   */
  public boolean matches(@Nullable Throwable error) {
    return switch (error) {
      case DatabaseException e -> e.getSqlState().startsWith(code);
      case SQLException e -> e.getSQLState() != null && e.getSQLState().startsWith(code);
      case null, default -> false;
    };
  }
}
