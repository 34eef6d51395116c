package io.shoveler.source.postgres;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import io.shoveler.core.TableName;
import io.shoveler.core.change.Watermark;
import io.shoveler.source.config.SourceConfig;
import io.shoveler.source.postgres.catalog.PostgresCatalog;
import io.shoveler.source.postgres.offsets.CapturedTableRegistry;
import io.shoveler.source.postgres.offsets.ProducedOffsetTracker;
import io.shoveler.source.records.EventMetadata;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Emits a watermark at each heartbeat and on request. The stream pauses at that position until
 * Kafka has acknowledged all earlier records, because only the acknowledgements give each
 * partition's end offset.
 */
final class WatermarkEmitter {
  private final SourceConfig config;
  private final PostgresCatalog catalog;
  private final CapturedTableRegistry tableRegistry;
  private final SchemaChangePoller schemaPoller;
  private final ProducedOffsetTracker producedOffsets;
  private final List<WatermarkRequest> pendingRequests = new ArrayList<>();
  private boolean heartbeatPending;
  private @Nullable EventMetadata pendingMetadata;

  WatermarkEmitter(
      SourceConfig config,
      PostgresCatalog catalog,
      CapturedTableRegistry tableRegistry,
      SchemaChangePoller schemaPoller,
      ProducedOffsetTracker producedOffsets) {
    this.config = config;
    this.catalog = catalog;
    this.tableRegistry = tableRegistry;
    this.schemaPoller = schemaPoller;
    this.producedOffsets = producedOffsets;
  }

  void handleHeartbeat(EventMetadata metadata) {
    if (!config.getDebeziumConfig().getHeartbeatInterval().isZero()) {
      heartbeatPending = true;
      pendingMetadata = metadata;
    }
  }

  void handleRequest(String content, EventMetadata metadata) {
    WatermarkRequest.parseMessage(content)
        .filter(request -> config.getDebeziumConfig().slotName().equals(request.slot()))
        .ifPresent(request -> {
          pendingRequests.add(request);
          pendingMetadata = metadata;
        });
  }

  boolean isPending() {
    return pendingMetadata != null;
  }

  /**
   * Emits the pending watermarks. Returns false, without side effects, while earlier records are
   * unacknowledged.
   */
  boolean tryEmit(Consumer<Watermark> heartbeatConsumer) {
    if (!producedOffsets.isFullyAcknowledged()) {
      return false;
    }
    producedOffsets.retainTables(tableRegistry.getTableNames());
    for (WatermarkRequest request : pendingRequests) {
      TableName table = request.table();
      schemaPoller.pollNow(table);
      request.sendResponse(
          catalog.getDatabase(),
          buildWatermark(
              table == null
                  ? tableRegistry.getTableNames()
                  : Sets.intersection(Set.of(table), tableRegistry.getTableNames())));
    }
    if (heartbeatPending) {
      heartbeatConsumer.accept(buildWatermark(tableRegistry.getTableNames()));
    }
    pendingRequests.clear();
    heartbeatPending = false;
    pendingMetadata = null;
    return true;
  }

  private Watermark buildWatermark(Set<TableName> tables) {
    EventMetadata metadata = requireNonNull(pendingMetadata);
    return new Watermark(
        metadata.position(),
        metadata.commitTimeMicros(),
        tables.stream()
            .map(table ->
                new Watermark.TableWatermark(
                    config.toSourceTableId(table),
                    schemaPoller.isUpToDate(table),
                    producedOffsets.getEndOffsets(table)))
            .toList());
  }
}
