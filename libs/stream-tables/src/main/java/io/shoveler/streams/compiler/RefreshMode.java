package io.shoveler.streams.compiler;

/** How a stream table is refreshed. */
public enum RefreshMode {
  /** Refreshes incrementally if the query supports it, and otherwise in full. */
  AUTO,
  /** Refreshes incrementally, and rejects a query that does not support it. */
  DIFFERENTIAL,
  FULL
}
