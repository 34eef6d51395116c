package io.shoveler.connect.config;

import com.google.common.collect.Sets;
import io.shoveler.core.NameSuggester;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Detects misspelled Connect and Shoveler config keys, which Connect would silently ignore. */
public final class MisspelledKeyDetector {
  private static final Set<String> CONNECT_KEYS =
      Set.of(
          "name",
          "connector.class",
          "tasks.max",
          "topics",
          "topics.regex",
          "key.converter",
          "value.converter",
          "header.converter",
          "key.converter.schemas.enable",
          "value.converter.schemas.enable",
          "transforms",
          "predicates",
          "errors.tolerance",
          "errors.retry.timeout",
          "errors.log.enable",
          "errors.deadletterqueue.topic.name",
          "errors.deadletterqueue.topic.replication.factor",
          "producer.override.max.request.size",
          "topic.creation.default.partitions",
          "topic.creation.default.replication.factor");

  private MisspelledKeyDetector() {}

  /**
   * Returns an error message for each configured key that is close to a valid key. Other unknown
   * keys are accepted, because they may belong to a converter or a driver.
   *
   * @param connectorKeys the keys that the connector defines
   */
  public static Map<String, String> findMisspelledKeys(
      Set<String> configuredKeys, Set<String> connectorKeys) {
    Set<String> validKeys = Sets.union(connectorKeys, CONNECT_KEYS);
    Map<String, String> errors = new TreeMap<>();
    for (String key : Sets.difference(configuredKeys, validKeys)) {
      String suggestion = NameSuggester.formatSuggestion(key, validKeys);
      if (!suggestion.isEmpty()) {
        errors.put(key, "This connector has no setting " + key + "." + suggestion);
      }
    }
    return errors;
  }
}
