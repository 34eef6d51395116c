package io.shoveler.it;

import static java.util.Objects.requireNonNullElse;
import static org.awaitility.Awaitility.await;

import com.google.common.collect.Maps;
import com.google.common.reflect.Reflection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTask;
import org.apache.kafka.connect.source.SourceTaskContext;
import org.apache.kafka.connect.storage.OffsetStorageReader;

/** Runs a source task without a worker, and appends its records to {@link InMemoryTopics}. */
final class SourceTaskDriver implements AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofSeconds(60);

  /** An entry of Connect's offset store, as {@code GET /connectors/NAME/offsets} lists it. */
  record OffsetEntry(Map<String, Object> partition, Map<String, Object> offset) {}

  private final SourceTask task;
  private final InMemoryTopics topics;

  /** Starts {@code task}, which finds {@code stored} only under the same source partition. */
  SourceTaskDriver(
      SourceTask task, Map<String, String> config, OffsetEntry stored, InMemoryTopics topics) {
    this.task = task;
    this.topics = topics;
    OffsetStorageReader reader =
        new OffsetStorageReader() {
          @Override
          public <T> Map<String, Object> offset(Map<String, T> partition) {
            return stored.partition().equals(partition) ? stored.offset() : null;
          }

          @Override
          public <T> Map<Map<String, T>, Map<String, Object>> offsets(
              Collection<Map<String, T>> partitions) {
            return Maps.toMap(partitions, this::offset);
          }
        };
    task.initialize(Reflection.newProxy(SourceTaskContext.class, (_, _, _) -> reader));
    task.start(config);
  }

  /** Polls until a record matches {@code condition}, and returns all records of those polls. */
  List<SourceRecord> pollUntil(Predicate<SourceRecord> condition) {
    List<SourceRecord> polled = new ArrayList<>();
    await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(1))
        .atMost(TIMEOUT)
        .until(() -> {
          List<SourceRecord> batch = requireNonNullElse(task.poll(), List.of());
          for (SourceRecord record : batch) {
            task.commitRecord(record, topics.append(record));
          }
          polled.addAll(batch);
          return batch.stream().anyMatch(condition);
        });
    return polled;
  }

  @Override
  public void close() {
    task.stop();
  }
}
