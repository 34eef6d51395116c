package io.shoveler.stack;

import java.util.LinkedHashSet;
import java.util.Map;
import java.util.SequencedSet;

/** The connectors of one pipeline on a Connect cluster. Closing the group deletes them. */
public final class ConnectorGroup implements AutoCloseable {
  private final ConnectClient client;
  private final SequencedSet<String> names = new LinkedHashSet<>();

  public ConnectorGroup(ConnectClient client) {
    this.client = client;
  }

  /** Creates a connector with a POST request, which fails if {@code name} is in use. */
  public void createConnector(String name, Map<String, String> config) {
    client.createConnector(name, config);
    names.add(name);
  }

  /** Creates the connector or replaces its configuration. */
  public void putConnector(String name, Map<String, String> config) {
    names.add(name);
    client.putConfig(name, config);
  }

  /** Throws with the stack trace if one of the connectors or their tasks has failed. */
  public void requireNotFailed() {
    names.forEach(client::requireNotFailed);
  }

  /** Returns a poller whose waits fail as soon as a connector of this group has failed. */
  public Poller getPoller() {
    return Poller.DEFAULT.withFailureCheck(this::requireNotFailed);
  }

  /** Stops the connectors in reverse order of creation, and waits until their tasks are gone. */
  public void stopConnectors() {
    names.reversed().forEach(client::stopConnector);
  }

  @Override
  public void close() {
    client.listConnectors().stream().filter(names::contains).forEach(client::deleteConnector);
  }
}
