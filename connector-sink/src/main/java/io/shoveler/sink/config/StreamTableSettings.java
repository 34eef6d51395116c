package io.shoveler.sink.config;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import com.google.common.base.Enums;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.TableName;
import io.shoveler.core.db.DatabaseSettings;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.engine.apply.MirrorObserver;
import io.shoveler.engine.state.StateSchema;
import io.shoveler.streams.InputTableProvider;
import io.shoveler.streams.StreamDefinition;
import io.shoveler.streams.StreamTableManager;
import io.shoveler.streams.compiler.RefreshMode;
import io.shoveler.streams.runtime.MirrorInputProvider;
import io.shoveler.streams.runtime.StreamTableObserver;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.ConfigException;

/** Parses and validates the {@code stream.table.<name>.<option>} settings. */
public final class StreamTableSettings {
  private static final String PREFIX = "stream.table.";
  private static final Pattern KEY_PATTERN =
      Pattern.compile(Pattern.quote(PREFIX) + "(.+)\\.(query|schedule|refresh-mode|publish)");

  private final Map<String, String> settings;
  private final Map<String, StreamDefinition> definitionsByQueryKey = new TreeMap<>();
  private final Map<String, String> errors = new TreeMap<>();

  public StreamTableSettings(Map<String, String> settings) {
    this.settings = settings;
    for (String key : new TreeSet<>(settings.keySet())) {
      try {
        if (key.startsWith("stream.")) {
          parseKey(key);
        }
      } catch (ShovelerException e) {
        errors.put(key, "Invalid setting " + key + ": " + e.getMessage());
      }
    }
  }

  private void parseKey(String key) {
    Matcher matcher = KEY_PATTERN.matcher(key);
    if (!matcher.matches()) {
      throw new ShovelerException(
          "the key must be stream.table.<name>.<option>, where the option is one of query, schedule, refresh-mode and publish.");
    }
    String keyPrefix = PREFIX + matcher.group(1);
    if (getValueOrDefault(keyPrefix + ".query", "").isEmpty()) {
      throw new ShovelerException("the stream table has no query. Set " + keyPrefix + ".query.");
    }
    // Each key overrides one default, so that an error is reported on the key that causes it.
    StreamDefinition current =
        definitionsByQueryKey.computeIfAbsent(
            keyPrefix + ".query", queryKey -> createDefaultDefinition(matcher.group(1), queryKey));
    definitionsByQueryKey.put(
        keyPrefix + ".query",
        new StreamDefinition(
            current.name(),
            current.query(),
            matcher.group(2).equals("schedule")
                ? StreamDefinition.parseSchedule(getValueOrDefault(key, StreamDefinition.IMMEDIATE))
                : current.schedule(),
            matcher.group(2).equals("refresh-mode")
                ? parseRefreshMode(getValueOrDefault(key, "AUTO"))
                : current.mode(),
            matcher.group(2).equals("publish")
                ? parseBoolean(getValueOrDefault(key, "false"))
                : current.publish()));
  }

  private StreamDefinition createDefaultDefinition(String nameText, String queryKey) {
    TableName name = StreamDefinition.parseName(nameText);
    if (definitionsByQueryKey.values().stream().anyMatch(other -> other.name().equals(name))) {
      throw new ShovelerException(
          name + " is declared both with and without its schema. Remove one.");
    }
    return new StreamDefinition(
        name, getValueOrDefault(queryKey, ""), Duration.ZERO, RefreshMode.AUTO);
  }

  private static RefreshMode parseRefreshMode(String text) {
    return Enums.getIfPresent(RefreshMode.class, Ascii.toUpperCase(text))
        .toJavaUtil()
        .orElseThrow(
            () -> new ShovelerException("'" + text + "' is not AUTO, DIFFERENTIAL or FULL."));
  }

  private static boolean parseBoolean(String text) {
    if (!text.matches("(?i)true|false")) {
      throw new ShovelerException("'" + text + "' is neither true nor false.");
    }
    return Boolean.parseBoolean(text);
  }

  private String getValueOrDefault(String key, String defaultValue) {
    String value = requireNonNullElse(settings.get(key), "").strip();
    return value.isEmpty() ? defaultValue : value;
  }

  /** Returns the error message of each invalid key, from the checks that need no database. */
  public Map<String, String> getErrors() {
    return errors;
  }

  /** Validates each new or modified query in Postgres, without modifying the database. */
  public void validateQueries(
      PostgresConnection database,
      Supplier<InputTableProvider> inputs,
      BiConsumer<String, String> errorReporter) {
    definitionsByQueryKey.forEach((key, definition) -> {
      try {
        if (StateSchema.isCurrent(database)) {
          new StreamTableManager(database, inputs.get()).validateDefinition(definition);
        } else {
          StreamTableManager.checkSyntax(database, definition);
        }
      } catch (ShovelerException e) {
        errorReporter.accept(key, String.valueOf(e.getMessage()));
      }
    });
  }

  /** Creates the observer for the apply worker of a task, which closes it. */
  public MirrorObserver createObserver(
      String connectorName, DatabaseSettings database, MirrorInputProvider inputs) {
    return new StreamTableObserver(connectorName, database, inputs, getDefinitions());
  }

  /**
   * Returns all stream table definitions. Throws {@link ConfigException} if any setting is invalid.
   */
  public List<StreamDefinition> getDefinitions() {
    if (!errors.isEmpty()) {
      throw new ConfigException(String.join(" ", errors.values()));
    }
    return List.copyOf(definitionsByQueryKey.values());
  }
}
