package io.shoveler.stack;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;

/** The states of a connector and its tasks, with the stack traces of those that failed. */
public record ConnectorStatus(String state, List<String> taskStates, List<String> traces) {
  /** The status of a connector for which the cluster has not recorded a status yet. */
  static final ConnectorStatus UNKNOWN = new ConnectorStatus("UNASSIGNED", List.of(), List.of());

  static ConnectorStatus of(JsonNode status) {
    return new ConnectorStatus(
        status.path("connector").path("state").asText(),
        status.path("tasks").findValuesAsText("state"),
        status.findValuesAsText("trace"));
  }

  public boolean isRunning() {
    return state.equals("RUNNING")
        && !taskStates.isEmpty()
        && taskStates.stream().allMatch("RUNNING"::equals);
  }

  boolean isPaused() {
    return !taskStates.isEmpty() && taskStates.stream().allMatch("PAUSED"::equals);
  }

  public boolean isFailed() {
    return !traces.isEmpty();
  }

  public String formatTraces() {
    return String.join("\n", traces);
  }
}
