package io.shoveler.engine.target;

/** Which names a target allows, and which it treats as the same. */
public interface IdentifierRules {
  /**
   * Returns the normalized {@code name}, which is equal for names that this target treats as the
   * same.
   */
  String normalizeName(String name);

  /** Returns whether the target does not allow a column called {@code name}. */
  boolean isReservedColumnName(String name);

  /** Returns whether the target does not allow user tables in a schema called {@code name}. */
  boolean isReservedSchemaName(String name);
}
