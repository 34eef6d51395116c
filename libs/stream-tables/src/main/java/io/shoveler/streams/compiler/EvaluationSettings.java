package io.shoveler.streams.compiler;

import java.util.List;

/**
 * The Postgres settings that affect how values are formatted, parsed and computed. They are pinned
 * because a row must evaluate to the same result when it is retracted as when it was inserted, in
 * any session.
 */
public final class EvaluationSettings {
  /** The settings, each in the form {@code name = value}. */
  public static final List<String> ASSIGNMENTS =
      List.of(
          "search_path = pg_catalog, public, pg_temp",
          "TimeZone = 'UTC'",
          "DateStyle = 'ISO, MDY'",
          "IntervalStyle = postgres",
          "extra_float_digits = 3",
          "bytea_output = hex",
          "lc_monetary = 'C'",
          "jit = off");

  private EvaluationSettings() {}
}
