package io.shoveler.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.shoveler.stack.Loopback;
import io.shoveler.stack.ProjectPaths;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Configures the Prometheus JMX exporter with the example rules, so that tests see the exported
 * metric names.
 */
final class PrometheusExporter {
  private static final Path EXAMPLES_DIRECTORY = ProjectPaths.getConfigExample("prometheus");
  private static final Pattern METRIC_NAME_PATTERN =
      Pattern.compile("shoveler_(table|slot|sink|connector|stream_table)_[a-z_]+");

  private final String address = Loopback.HOST + ":" + Loopback.allocatePort();

  String getJvmOption() {
    return "-javaagent:%s=%s:%s"
        .formatted(
            System.getProperty("exporter.jar"),
            address,
            EXAMPLES_DIRECTORY.resolve("jmx-exporter.yaml"));
  }

  /**
   * Asserts that the exported metrics equal the documented ones, that the alert rules use only
   * those, and that the scrape contains {@code expectedSamples}.
   */
  void assertMetricsDocumented(String... expectedSamples) throws IOException {
    Set<String> documentedNames =
        extractMetricNames(Files.readString(ProjectPaths.getRoot().resolve("docs/operations.md")));
    assertThat(documentedNames)
        .containsAll(
            extractMetricNames(Files.readString(EXAMPLES_DIRECTORY.resolve("alerts.yaml"))));
    try (InputStream response = URI.create("http://" + address + "/metrics").toURL().openStream()) {
      String metricsText = new String(response.readAllBytes(), UTF_8);
      assertThat(extractMetricNames(metricsText.replaceAll("#.*", ""))).isEqualTo(documentedNames);
      assertThat(metricsText).contains(expectedSamples);
    }
  }

  private static Set<String> extractMetricNames(String text) {
    return METRIC_NAME_PATTERN.matcher(text).results().map(match -> match.group()).collect(toSet());
  }
}
