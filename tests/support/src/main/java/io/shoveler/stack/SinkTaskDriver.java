package io.shoveler.stack;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkConnector;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTask;
import org.apache.kafka.connect.sink.SinkTaskContext;

/**
 * Runs a sink task in this JVM, without a broker, a worker or a running connector. The caller
 * supplies the records, in place of a consumer.
 */
public final class SinkTaskDriver implements AutoCloseable {
  private final SinkTask task;
  private final List<TopicPartition> partitions;
  private final Map<TopicPartition, Long> positions = new ConcurrentHashMap<>();

  /**
   * Starts a task of the {@code connector.class} in {@code config}, and assigns it {@code
   * partitions}.
   */
  public SinkTaskDriver(Map<String, String> config, List<TopicPartition> partitions) {
    this.partitions = partitions;
    String className = requireNonNull(config.get("connector.class"), "connector.class is not set");
    try {
      SinkConnector connector =
          Class.forName(className).asSubclass(SinkConnector.class).getConstructor().newInstance();
      task = connector.taskClass().asSubclass(SinkTask.class).getConstructor().newInstance();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Cannot instantiate connector " + className, e);
    }
    task.initialize(createTaskContext(config));
    task.start(config);
    task.open(partitions);
  }

  /** Returns the offset of the last seek in each partition, by the task or by the caller. */
  public Map<TopicPartition, Long> getPositions() {
    return Map.copyOf(positions);
  }

  public void seekPartition(TopicPartition partition, long offset) {
    positions.put(partition, offset);
  }

  public void putRecords(List<SinkRecord> records) {
    task.put(records);
  }

  /** Waits until the task reports all records before {@code offset} as committed. */
  public void awaitCommitted(TopicPartition partition, long offset) {
    Map<TopicPartition, OffsetAndMetadata> currentOffsets =
        Map.of(partition, new OffsetAndMetadata(offset));
    Poller.DEFAULT.waitUntil(
        "offset " + offset + " of " + partition,
        () -> {
          task.put(List.of());
          OffsetAndMetadata committed = task.preCommit(currentOffsets).get(partition);
          return committed == null ? 0 : committed.offset();
        },
        committedOffset -> committedOffset == offset);
  }

  /** Revokes all partitions, which makes the task commit the records that it has buffered. */
  public void revokePartitions() {
    task.close(partitions);
  }

  /** Revokes and assigns all partitions: the task commits, and seeks to its stored offsets. */
  public void reassignPartitions() {
    revokePartitions();
    task.open(partitions);
  }

  /** Stops the task without revoking its partitions. */
  @Override
  public void close() {
    task.stop();
  }

  /** The context is a proxy because its abstract methods differ between Kafka versions. */
  private SinkTaskContext createTaskContext(Map<String, String> config) {
    return (SinkTaskContext)
        Proxy.newProxyInstance(
            SinkTaskContext.class.getClassLoader(),
            new Class<?>[] {SinkTaskContext.class},
            (_, method, arguments) ->
                switch (method.getName()) {
                  case "configs" -> config;
                  case "assignment" -> Set.copyOf(partitions);
                  case "offset" -> {
                    Map<?, ?> offsets =
                        arguments[0] instanceof Map<?, ?> map
                            ? map
                            : Map.of(arguments[0], arguments[1]);
                    offsets.forEach((partition, offset) ->
                        seekPartition((TopicPartition) partition, (Long) offset));
                    yield null;
                  }
                  default -> null;
                });
  }
}
