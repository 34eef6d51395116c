package io.shoveler.core;

/** The action that a {@link Hint} proposes, for callers that handle or reword it. */
public enum HintKind {
  /** An action that no caller distinguishes. */
  OTHER,
  /** Re-snapshot the table. */
  RESNAPSHOT,
  /** Change the columns that identify a row. */
  CHANGE_ID_COLUMNS,
  /** Override the type of a column. */
  OVERRIDE_COLUMN_TYPE,
  /** Revert DDL that another writer ran on a lake table. */
  REVERT_LAKE_CHANGE
}
