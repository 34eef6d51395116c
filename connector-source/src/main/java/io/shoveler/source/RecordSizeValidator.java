package io.shoveler.source;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import io.shoveler.connect.events.EventFormat;
import io.shoveler.connect.json.StructAccessor;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.Sql;
import io.shoveler.core.TableName;
import io.shoveler.source.config.SourceConfig;
import io.shoveler.source.records.EnvelopeFactory;
import java.util.Collections;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.IdentityHashMap;
import java.util.List;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Identifies the source row of a record that exceeds Kafka's size limits, which Connect's own error
 * does not do.
 */
final class RecordSizeValidator {
  private static final Logger LOG = LoggerFactory.getLogger(RecordSizeValidator.class);
  private static final String MAX_REQUEST_SIZE_KEY = "producer.override.max.request.size";

  /**
   * A smaller row stays within Kafka's default limits, even with its schema and base64 encoding.
   */
  private static final long TRACKING_THRESHOLD_BYTES = 256 << 10;

  private final boolean hasTransforms;
  private final long maxRequestBytes;
  private final IdentityHashMap<SourceRecord, String> unacknowledgedRecords =
      new IdentityHashMap<>();

  RecordSizeValidator(SourceConfig config) {
    hasTransforms = !config.getString("transforms").isEmpty();
    // A task cannot read the worker's limit, and a transform may remove the large field.
    maxRequestBytes =
        hasTransforms || config.getString(MAX_REQUEST_SIZE_KEY).isEmpty()
            ? Long.MAX_VALUE
            : Long.parseLong(config.getString(MAX_REQUEST_SIZE_KEY));
  }

  /**
   * Throws if one of {@code records} is certain to exceed the producer's limit, and tracks other
   * large records until they are acknowledged.
   */
  synchronized void validateSizes(List<SourceRecord> records) {
    for (SourceRecord record : records) {
      long sizeBytes = estimateMinSizeBytes(record.value());
      TableName table =
          sizeBytes > Math.min(maxRequestBytes, TRACKING_THRESHOLD_BYTES)
              ? EnvelopeFactory.findTableName(record)
              : null;
      if (table != null) {
        if (sizeBytes > maxRequestBytes) {
          throw new ShovelerException(
              "Record is too large for Kafka: " + describeRecord(record, table, sizeBytes));
        }
        unacknowledgedRecords.put(record, describeRecord(record, table, sizeBytes));
      }
    }
  }

  synchronized void acknowledgeRecord(SourceRecord record, boolean sent) {
    String description =
        unacknowledgedRecords.isEmpty() ? null : unacknowledgedRecords.remove(record);
    if (description != null && !sent && !hasTransforms) {
      LOG.error(
          "Kafka rejected a record and errors.tolerance=all skipped it. Run `shoveler resync` for its table: {}",
          description);
    }
  }

  synchronized void logUnacknowledgedRecords() {
    unacknowledgedRecords.values().stream()
        .limit(10)
        .forEach(description ->
            LOG.error(
                "Task is stopping before Kafka acknowledged a large record. If the task failed with RecordTooLargeException, this is the cause: {}",
                description));
  }

  private static String describeRecord(SourceRecord record, TableName table, long sizeBytes) {
    Struct envelope = (Struct) record.value();
    Struct row = requireNonNullElse(envelope.getStruct("after"), envelope.getStruct("before"));
    Field largestField =
        Collections.max(
            row.schema().fields(),
            Comparator.comparingLong(field -> estimateMinSizeBytes(row.get(field))));
    return ("the row of %s %s has at least %,d bytes; its largest column is %s. Increase %s on this"
            + " connector and max.message.bytes on topic %s to %d or more (and"
            + " producer.override.buffer.memory if that is smaller), or add the column to"
            + " column.exclude.list. Then restart the task: the replication slot retains the change.")
        .formatted(
            table,
            record.key() instanceof Struct key
                ? key.schema().fields().stream()
                    .map(field -> field.name() + "=" + formatKeyValue(key.get(field)))
                    .collect(joining(", ", "with key (", ")"))
                : "at position " + envelope.getStruct("source").get(EventFormat.POSITION_FIELD),
            sizeBytes,
            Sql.quoteIdentifier(largestField.name()),
            MAX_REQUEST_SIZE_KEY,
            record.topic(),
            // Allows for escaping, base64 encoding and the schema.
            2 * sizeBytes + TRACKING_THRESHOLD_BYTES);
  }

  private static String formatKeyValue(@Nullable Object value) {
    return Ascii.truncate(
        value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : String.valueOf(value),
        100,
        "...");
  }

  /** Returns a lower bound on the serialized size of {@code value} with any converter. */
  private static long estimateMinSizeBytes(@Nullable Object value) {
    // A failed instanceof check is many times slower for an interface, such as List, than for a
    // class.
    if (value == null || value instanceof Number || value instanceof Boolean) {
      return 0;
    }
    if (value instanceof String text) {
      return text.length();
    }
    if (value instanceof byte[] bytes) {
      return bytes.length;
    }
    long totalBytes = 0;
    if (value instanceof Struct struct) {
      for (Object field : StructAccessor.getValues(struct)) {
        totalBytes += estimateMinSizeBytes(field);
      }
    } else if (value instanceof List<?> items) {
      totalBytes =
          items.size() + items.stream().mapToLong(RecordSizeValidator::estimateMinSizeBytes).sum();
    }
    return totalBytes;
  }
}
