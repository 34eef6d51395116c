package io.shoveler.connect.events;

import io.shoveler.core.Temporals;
import java.time.InstantSource;
import org.apache.kafka.connect.connector.ConnectRecord;

/** Extracts the time of a change from the most precise timestamp in its record. */
final class EventTimestamps {
  private EventTimestamps() {}

  static long getCommitTimeMicros(
      RecordView source, RecordView envelope, ConnectRecord<?> record, InstantSource clock) {
    Long micros = source.getLong("ts_us");
    return micros != null
        ? micros - Temporals.UNIX_EPOCH_OFFSET_MICROS
        : readTimestampMicros(
            source, "", readTimestampMicros(envelope, "", getRecordTimestampMicros(record, clock)));
  }

  static long readTimestampMicros(RecordView view, String fieldPrefix, long defaultMicros) {
    Long millis = view.getLong(fieldPrefix + "ts_ms");
    return millis == null ? defaultMicros : millis * 1000 - Temporals.UNIX_EPOCH_OFFSET_MICROS;
  }

  /** Returns the timestamp of {@code record}, or the current time if it has none. */
  static long getRecordTimestampMicros(ConnectRecord<?> record, InstantSource clock) {
    return record.timestamp() == null
        ? Temporals.toMicros(clock.instant())
        : record.timestamp() * 1000 - Temporals.UNIX_EPOCH_OFFSET_MICROS;
  }
}
