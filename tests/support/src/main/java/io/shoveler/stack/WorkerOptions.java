package io.shoveler.stack;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The startup options of a Connect worker.
 *
 * @param plugins ZIP archives or directories of JAR files
 * @param settings worker properties that override the defaults
 */
public record WorkerOptions(
    List<Path> plugins, Map<String, String> settings, List<String> jvmOptions) {

  /** Options for a worker that has only Kafka's built-in plugins. */
  public static final WorkerOptions DEFAULT = new WorkerOptions(List.of(), Map.of(), List.of());

  public WorkerOptions withPlugin(Path plugin) {
    return new WorkerOptions(appendElement(plugins, plugin), settings, jvmOptions);
  }

  public WorkerOptions withSetting(String key, String value) {
    Map<String, String> mergedSettings = new HashMap<>(settings);
    mergedSettings.put(key, value);
    return new WorkerOptions(plugins, Map.copyOf(mergedSettings), jvmOptions);
  }

  public WorkerOptions withJvmOption(String option) {
    return new WorkerOptions(plugins, settings, appendElement(jvmOptions, option));
  }

  private static <T> List<T> appendElement(List<T> list, T element) {
    return Stream.concat(list.stream(), Stream.of(element)).toList();
  }
}
