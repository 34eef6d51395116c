package io.shoveler.cli.pipeline;

import io.shoveler.cli.config.ConnectorFile;
import io.shoveler.core.ShovelerException;
import io.shoveler.sink.DuckLakeSinkConnector;
import io.shoveler.sink.PostgresSinkConnector;
import io.shoveler.sink.ShovelerSinkConnector;
import io.shoveler.sink.SinkComponentFactory;
import io.shoveler.source.PostgresSourceConnector;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;

/**
 * Resolves {@code connector.class} to a Shoveler connector, by any class name or alias that Connect
 * accepts.
 */
public final class ConnectorResolver {
  private ConnectorResolver() {}

  public static Map<String, String> readSourceSettings(Path file) {
    Map<String, String> settings = ConnectorFile.readResolved(file);
    if (!matchesClassOrAlias(PostgresSourceConnector.class, getConnectorClassName(settings))) {
      throw createWrongConnectorException(
          file, settings, List.of(PostgresSourceConnector.class.getName()));
    }
    return settings;
  }

  public static Map<String, String> readSinkSettings(Path file) {
    Map<String, String> settings = ConnectorFile.readResolved(file);
    if (createSinkConnectors()
        .noneMatch(sink -> matchesClassOrAlias(sink.getClass(), getConnectorClassName(settings)))) {
      throw createWrongConnectorException(
          file, settings, createSinkConnectors().map(sink -> sink.getClass().getName()).toList());
    }
    try {
      var _ = Pattern.compile(settings.getOrDefault("topics.regex", ""));
    } catch (PatternSyntaxException e) {
      throw new ShovelerException(
          "%s: \"topics.regex\" is not a regular expression: %s. Fix the pattern. In JSON, each backslash must be doubled."
              .formatted(file, e.getDescription()));
    }
    return settings;
  }

  /**
   * Creates the sink connector that {@code settings} specifies.
   *
   * @param settings the result of {@link #readSinkSettings}
   */
  public static ShovelerSinkConnector createSinkConnector(Map<String, String> settings) {
    return createSinkConnectors()
        .filter(sink -> matchesClassOrAlias(sink.getClass(), getConnectorClassName(settings)))
        .findFirst()
        .orElseThrow();
  }

  public static SinkComponentFactory createSinkComponents(Map<String, String> settings) {
    return createSinkConnector(settings).createComponentFactory(settings);
  }

  private static Stream<ShovelerSinkConnector> createSinkConnectors() {
    return Stream.of(new PostgresSinkConnector(), new DuckLakeSinkConnector());
  }

  private static boolean matchesClassOrAlias(Class<?> connectorClass, String name) {
    return List.of(connectorClass.getName(), connectorClass.getSimpleName()).contains(name)
        || connectorClass.getSimpleName().equals(name + "Connector");
  }

  private static String getConnectorClassName(Map<String, String> settings) {
    return settings.getOrDefault("connector.class", "").strip();
  }

  private static ShovelerException createWrongConnectorException(
      Path file, Map<String, String> settings, List<String> expectedClasses) {
    return new ShovelerException(
        "%s configures %s, but this argument requires %s."
            .formatted(
                file, getConnectorClassName(settings), String.join(" or ", expectedClasses)));
  }
}
