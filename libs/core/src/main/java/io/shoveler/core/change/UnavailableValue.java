package io.shoveler.core.change;

/** A placeholder for a column value that a change event does not contain. */
public enum UnavailableValue {
  /** A TOAST value that the update did not modify. */
  UNCHANGED,
  /** Either NULL or an unchanged TOAST value. For some types, Debezium sends NULL for both. */
  NULL_OR_UNCHANGED
}
