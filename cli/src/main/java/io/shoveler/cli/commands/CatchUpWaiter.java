package io.shoveler.cli.commands;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.Uninterruptibles;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.change.Watermark;
import io.shoveler.engine.state.KafkaPartition;
import io.shoveler.engine.state.OffsetStore;
import io.shoveler.engine.state.PartitionFailure;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import picocli.CommandLine.Option;

/** Waits until a target table has caught up with the source. */
final class CatchUpWaiter {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(20);
  private static final Duration SNAPSHOT_POLL_INTERVAL = Duration.ofMillis(300);

  @Option(
      names = "--timeout",
      paramLabel = "SECONDS",
      description = "Timeout for a connector that makes no progress (default: ${DEFAULT-VALUE}).")
  private int timeoutSeconds = 60;

  /**
   * Requests a current watermark for {@code table} from the source, restricted to the topics that
   * the sink reads.
   */
  Watermark requestWatermark(
      PipelineConnections connections, PipelineConnections.SubscribedTable table) {
    Watermark watermark =
        connections
            .source
            .requestWatermark(table.getName(), Duration.ofSeconds(timeoutSeconds))
            .orElseThrow(() ->
                new ShovelerException(
                    "The source connector has not answered the watermark request in %d s. Start it, restart its task if a topic has lost partitions, or increase --timeout if its lag is high."
                        .formatted(timeoutSeconds)))
            .filterByTopics(connections.topicFilter);
    if (watermark.tables().isEmpty()) {
      throw new ShovelerException(
          "The running source connector does not send table %s to this sink. Specify the files that the connectors run with."
              .formatted(table.getName()));
    }
    return watermark;
  }

  /**
   * Waits until the target has every change that the source had for {@code table} at the time of
   * the call, and any snapshot of the table is complete.
   *
   * @param onPoll runs between polls
   */
  Watermark awaitCatchUp(
      PipelineConnections connections, PipelineConnections.SubscribedTable table, Runnable onPoll) {
    Watermark watermark = requestWatermark(connections, table);
    Map<KafkaPartition, Long> previousOffsets = Map.of();
    for (Stopwatch idleTimer = Stopwatch.createStarted(); ; onPoll.run()) {
      Watermark.TableWatermark tableWatermark = watermark.tables().getFirst();
      Map<KafkaPartition, Long> appliedOffsets = readAppliedOffsets(connections, tableWatermark);
      if (tableWatermark.complete()
          && tableWatermark.partitionEnds().stream()
              .allMatch(endOffset ->
                  appliedOffsets.getOrDefault(toPartition(endOffset), 0L) > endOffset.offset())) {
        return watermark;
      }
      List<PartitionFailure> failures = connections.listFailures(table);
      if (!failures.isEmpty()) {
        throw new ShovelerException(
            "The sink has stopped applying this table. " + failures.getFirst().reason());
      }
      if (!appliedOffsets.equals(previousOffsets)) {
        previousOffsets = appliedOffsets;
        idleTimer.reset().start();
      } else if (idleTimer.elapsed().toSeconds() >= timeoutSeconds) {
        throw new ShovelerException(
            "Sink %s has made no progress in %d s. Check that it is running under that name, or increase --timeout."
                .formatted(connections.sink.getConnectorName(), timeoutSeconds));
      }
      Uninterruptibles.sleepUninterruptibly(
          tableWatermark.complete() ? POLL_INTERVAL : SNAPSHOT_POLL_INTERVAL);
      watermark = tableWatermark.complete() ? watermark : requestWatermark(connections, table);
    }
  }

  static KafkaPartition toPartition(Watermark.PartitionEnd endOffset) {
    return new KafkaPartition(endOffset.topic(), endOffset.partition());
  }

  /**
   * Returns the sink's next offsets for the table. While its snapshot is pending, all partitions
   * are included, because the snapshot of another table also counts as progress.
   */
  private static Map<KafkaPartition, Long> readAppliedOffsets(
      PipelineConnections connections, Watermark.TableWatermark tableWatermark) {
    Set<KafkaPartition> awaitedPartitions =
        tableWatermark.partitionEnds().stream().map(CatchUpWaiter::toPartition).collect(toSet());
    Map<KafkaPartition, Long> appliedOffsets = new HashMap<>();
    new OffsetStore(connections.sink.getConnectorName())
        .readOffsets(connections.targetDatabase)
        .forEach((partition, storedOffset) -> {
          if (!tableWatermark.complete() || awaitedPartitions.contains(partition)) {
            appliedOffsets.put(partition, requireNonNullElse(storedOffset.nextOffset(), 0L));
          }
        });
    return appliedOffsets;
  }
}
