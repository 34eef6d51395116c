package io.shoveler.core;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * The part of an error message that says how to fix the error.
 *
 * @param template a sentence without its final period; {@code %s} stands for {@code settingName}
 * @param settingName the sink setting that the hint refers to, or null if there is none
 */
public record Hint(HintKind kind, String template, @Nullable String settingName)
    implements Serializable {
  /** The hint of an error whose message is not divided into a problem and a hint. */
  public static final Hint NONE = of("");

  public static Hint of(String text) {
    return of(HintKind.OTHER, text);
  }

  public static Hint of(HintKind kind, String text) {
    return new Hint(kind, text, null);
  }

  public static Hint ofIdColumns(String template) {
    return new Hint(HintKind.CHANGE_ID_COLUMNS, template, "table.<name>.id-columns");
  }

  public static Hint ofColumnTypes(String template) {
    return new Hint(HintKind.OVERRIDE_COLUMN_TYPE, template, "table.<name>.column-types");
  }

  /** Returns this hint for a component in which {@code name} replaces the sink's setting. */
  public Hint withSettingName(String name) {
    return settingName == null ? this : new Hint(kind, template, name);
  }

  public String formatText() {
    return settingName == null ? template : template.formatted(settingName);
  }
}
