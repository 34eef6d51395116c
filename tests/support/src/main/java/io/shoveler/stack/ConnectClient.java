package io.shoveler.stack;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Client for the Kafka Connect REST API. An error response throws a {@link ConnectRestException}.
 */
public final class ConnectClient {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final HttpClient httpClient =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final URI workerUri;

  public ConnectClient(URI workerUri) {
    this.workerUri = workerUri;
  }

  /** Creates a connector with a POST request. */
  public void createConnector(String name, Map<String, String> config) {
    sendRequest("POST", "/connectors", Map.of("name", name, "config", config));
  }

  /** Creates or reconfigures a connector with a PUT request. */
  public void putConfig(String name, Map<String, String> config) {
    sendRequest("PUT", buildConnectorPath(name) + "/config", config);
  }

  /** Validates {@code config} and returns the error messages by key. */
  public Map<String, List<String>> validateConfig(Map<String, String> config) {
    String path = "/connector-plugins/" + config.get("connector.class") + "/config/validate";
    Map<String, List<String>> errors = new TreeMap<>();
    for (JsonNode configEntry : sendRequest("PUT", path, config).path("configs")) {
      JsonNode value = configEntry.path("value");
      for (JsonNode error : value.path("errors")) {
        errors
            .computeIfAbsent(value.path("name").asText(), _ -> new ArrayList<>())
            .add(error.asText());
      }
    }
    return errors;
  }

  public ConnectorStatus getStatus(String name) {
    try {
      return ConnectorStatus.of(sendRequest("GET", buildConnectorPath(name) + "/status", null));
    } catch (ConnectRestException e) {
      if (e.getStatusCode() == 404) {
        return ConnectorStatus.UNKNOWN;
      }
      throw e;
    }
  }

  /** Throws with the stack trace if the connector or one of its tasks has failed. */
  public ConnectorStatus requireNotFailed(String name) {
    ConnectorStatus status = getStatus(name);
    if (status.isFailed()) {
      throw new IllegalStateException("Connector " + name + " failed: " + status.formatTraces());
    }
    return status;
  }

  public void awaitRunning(String name) {
    Poller.DEFAULT.waitUntil(
        name + " to run", () -> requireNotFailed(name), ConnectorStatus::isRunning);
  }

  /**
   * Waits until a failed connector runs again. Its status shows the old failure until then, so this
   * wait cannot end early on a new one.
   */
  public void awaitRecovery(String name) {
    Poller.DEFAULT.waitUntil(
        name + " to recover", () -> getStatus(name), ConnectorStatus::isRunning);
  }

  /** Waits until the connector or a task fails, and returns the stack trace. */
  public String awaitFailure(String name) {
    return Poller.DEFAULT
        .waitUntil(name + " to fail", () -> getStatus(name), ConnectorStatus::isFailed)
        .formatTraces();
  }

  /** Stops the connector, and waits until its tasks are gone. */
  public void stopConnector(String name) {
    sendRequest("PUT", buildConnectorPath(name) + "/stop", null);
    Poller.DEFAULT.waitUntil(
        name + " to stop",
        () -> getStatus(name),
        status -> status.state().equals("STOPPED") && status.taskStates().isEmpty());
  }

  /** Pauses the connector, and waits until all of its tasks are paused. */
  public void pauseConnector(String name) {
    sendRequest("PUT", buildConnectorPath(name) + "/pause", null);
    Poller.DEFAULT.waitUntil(
        name + " to pause", () -> requireNotFailed(name), ConnectorStatus::isPaused);
  }

  public void resumeConnector(String name) {
    sendRequest("PUT", buildConnectorPath(name) + "/resume", null);
  }

  /** Restarts the connector and its tasks. */
  public void restartConnector(String name) {
    sendRequest("POST", buildConnectorPath(name) + "/restart?includeTasks=true", null);
  }

  public JsonNode getOffsets(String name) {
    return sendRequest("GET", buildConnectorPath(name) + "/offsets", null).path("offsets");
  }

  /** Resets the offsets of a stopped connector. */
  public void resetOffsets(String name) {
    sendRequest("DELETE", buildConnectorPath(name) + "/offsets", null);
  }

  public void deleteConnector(String name) {
    sendRequest("DELETE", buildConnectorPath(name), null);
  }

  public List<String> listConnectors() {
    return sendRequest("GET", "/connectors", null).valueStream().map(JsonNode::asText).toList();
  }

  /** Returns the class names of all plugins that the worker discovered. */
  public List<String> listPlugins() {
    return sendRequest("GET", "/connector-plugins?connectorsOnly=false", null)
        .findValuesAsText("class");
  }

  /** Sends a request with {@code body} as JSON, and retries while the cluster is rebalancing. */
  public JsonNode sendRequest(String method, String path, @Nullable Object body) {
    String requestLine = method + " " + path;
    HttpResponse<String> response =
        Poller.DEFAULT.waitUntil(
            requestLine,
            () -> sendOnce(method, path, body),
            attemptResponse -> !isRebalancing(attemptResponse));
    if (response.statusCode() >= 400) {
      throw new ConnectRestException(requestLine, response.statusCode(), response.body());
    }
    try {
      return JSON.readTree(response.body());
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  boolean isHealthy() {
    return Loopback.isListening(workerUri.getPort())
        && sendOnce("GET", "/health", null).statusCode() == 200;
  }

  private static boolean isRebalancing(HttpResponse<String> response) {
    return (response.statusCode() == 409 && !response.body().contains("already exists"))
        || (response.statusCode() == 500 && response.body().contains("rebalance"));
  }

  private HttpResponse<String> sendOnce(String method, String path, @Nullable Object body) {
    try {
      HttpRequest request =
          HttpRequest.newBuilder(workerUri.resolve(path))
              .header("Content-Type", "application/json")
              .timeout(Duration.ofMinutes(2))
              .method(
                  method,
                  BodyPublishers.ofString(body == null ? "" : JSON.writeValueAsString(body)))
              .build();
      return httpClient.send(request, BodyHandlers.ofString());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("Interrupted during " + method + " " + path, e);
    }
  }

  private static String buildConnectorPath(String name) {
    return "/connectors/" + URLEncoder.encode(name, UTF_8).replace("+", "%20");
  }
}
