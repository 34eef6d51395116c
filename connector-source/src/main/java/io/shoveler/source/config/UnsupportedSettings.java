package io.shoveler.source.config;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Rejects the Debezium settings that this connector does not support, so that they are not silently
 * ignored.
 */
public final class UnsupportedSettings {
  private record SettingRestriction(String key, Set<String> allowedValues, String hint) {}

  private static final String PLUGIN_HINT =
      "Debezium pipeline plugins are not loaded; use a Connect transform";
  private static final List<SettingRestriction> RESTRICTIONS =
      List.of(
          new SettingRestriction(
              "plugin.name",
              Set.of("pgoutput"),
              "Use pgoutput, which is built into Postgres, with a new slot"),
          new SettingRestriction(
              "snapshot.mode",
              Set.of("initial", "when_needed", "always", "no_data"),
              "Use initial, when_needed, always or no_data"),
          new SettingRestriction(
              "converters",
              Set.of(),
              "All types are captured losslessly without a custom converter; to change values, use a Connect transform"),
          new SettingRestriction(
              "post.processors",
              Set.of(),
              "Unchanged TOAST values need no post-processor; to change events, use a Connect transform"),
          new SettingRestriction(
              "sourceinfo.struct.maker",
              Set.of("io.debezium.connector.postgresql.postgressourceinfostructmaker"),
              PLUGIN_HINT),
          new SettingRestriction(
              "transaction.metadata.factory",
              Set.of("io.debezium.pipeline.txmetadata.defaulttransactionmetadatafactory"),
              PLUGIN_HINT),
          new SettingRestriction(
              "signal.enabled.channels",
              Set.of("source"),
              "Signal through signal.data.collection, or with pg_logical_emit_message"),
          new SettingRestriction(
              "notification.enabled.channels",
              Set.of("log"),
              "Snapshots are logged, and shoveler.tables in the target shows their state"),
          new SettingRestriction(
              "openlineage.integration.enabled", Set.of("false"), "Remove the setting"),
          new SettingRestriction(
              "lsn.flush.mode",
              Set.of("connector", "connector_and_driver"),
              "The connector must advance the slot itself, to detect when another client has advanced it"),
          new SettingRestriction(
              "flush.lsn.source",
              Set.of("true"),
              "The connector must advance the slot itself, to detect when another client has advanced it"));

  private UnsupportedSettings() {}

  /** Returns an error message for each unsupported entry of {@code settings}, by key. */
  public static Map<String, String> findErrors(Map<String, String> settings) {
    Map<String, String> errors = new LinkedHashMap<>();
    for (SettingRestriction restriction : RESTRICTIONS) {
      String value = Objects.toString(settings.get(restriction.key()), "").strip();
      if (!value.isEmpty()
          && !restriction.allowedValues().contains(value.toLowerCase(Locale.ROOT))) {
        errors.put(
            restriction.key(),
            restriction.key() + "=" + value + " is not supported. " + restriction.hint() + ".");
      }
    }
    return errors;
  }
}
