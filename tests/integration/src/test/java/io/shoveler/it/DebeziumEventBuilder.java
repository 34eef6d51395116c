package io.shoveler.it;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;

/** Builds Debezium change events for the table {@code t(id int, v text, doc text)}. */
final class DebeziumEventBuilder {
  static final String PLACEHOLDER = "__debezium_unavailable_value";

  private static final Schema KEY_SCHEMA =
      SchemaBuilder.struct().name("db.public.t.Key").field("id", Schema.INT32_SCHEMA).build();
  private static final Schema ROW_SCHEMA =
      SchemaBuilder.struct()
          .name("db.public.t.Value")
          .optional()
          .field("id", Schema.INT32_SCHEMA)
          .field("v", Schema.OPTIONAL_STRING_SCHEMA)
          .field("doc", Schema.OPTIONAL_STRING_SCHEMA)
          .build();
  private static final Schema SOURCE_SCHEMA =
      SchemaBuilder.struct()
          .field("connector", Schema.STRING_SCHEMA)
          .field("name", Schema.STRING_SCHEMA)
          .field("ts_ms", Schema.INT64_SCHEMA)
          .field("snapshot", Schema.STRING_SCHEMA)
          .field("sequence", Schema.STRING_SCHEMA)
          .field("schema", Schema.STRING_SCHEMA)
          .field("table", Schema.STRING_SCHEMA)
          .field("txId", Schema.OPTIONAL_INT64_SCHEMA)
          .field("lsn", Schema.OPTIONAL_INT64_SCHEMA)
          .build();
  private static final Schema ENVELOPE_SCHEMA =
      SchemaBuilder.struct()
          .name("db.public.t.Envelope")
          .field("before", ROW_SCHEMA)
          .field("after", ROW_SCHEMA)
          .field("source", SOURCE_SCHEMA)
          .field("op", Schema.STRING_SCHEMA)
          .build();

  private final String op;
  private final Struct row;
  private boolean hasKey = true;
  private String snapshot;
  private Long transactionId;
  private Long commitEpochSecond;

  private DebeziumEventBuilder(String op, int id, String value) {
    this.op = op;
    row = new Struct(ROW_SCHEMA).put("id", id).put("v", value);
    snapshot = Boolean.toString(op.equals("r"));
  }

  static DebeziumEventBuilder readEvent(int id, String value) {
    return new DebeziumEventBuilder("r", id, value);
  }

  static DebeziumEventBuilder insertEvent(int id, String value) {
    return new DebeziumEventBuilder("c", id, value);
  }

  static DebeziumEventBuilder updateEvent(int id, String value) {
    return new DebeziumEventBuilder("u", id, value);
  }

  /**
   * Starts a delete event. {@code value} is the old value under REPLICA IDENTITY FULL, and null
   * otherwise.
   */
  static DebeziumEventBuilder deleteEvent(int id, String value) {
    return new DebeziumEventBuilder("d", id, value);
  }

  static DebeziumEventBuilder truncateEvent() {
    return new DebeziumEventBuilder("t", 0, null).withoutKey();
  }

  DebeziumEventBuilder withDoc(String doc) {
    row.put("doc", doc);
    return this;
  }

  DebeziumEventBuilder withoutKey() {
    hasKey = false;
    return this;
  }

  DebeziumEventBuilder withSnapshot(String snapshotMarker) {
    snapshot = snapshotMarker;
    return this;
  }

  /**
   * Sets the transaction id and the commit time. Both default to the previous commit's LSN, or to
   * the event's LSN if there is no previous commit.
   */
  DebeziumEventBuilder inTransaction(long txId, long epochSecond) {
    transactionId = txId;
    commitEpochSecond = epochSecond;
    return this;
  }

  /**
   * Builds the record at {@code lsn}.
   *
   * @param previousCommitLsn the LSN of the previous commit; null in an initial snapshot and in the
   *     first transaction after it
   */
  SinkTaskHarness.TestRecord buildAt(Integer lsn, Integer previousCommitLsn) {
    long referenceLsn = previousCommitLsn != null ? previousCommitLsn : lsn;
    Struct source =
        new Struct(SOURCE_SCHEMA)
            .put("connector", "postgresql")
            .put("name", "db")
            .put("schema", "public")
            .put("table", "t")
            .put("snapshot", snapshot)
            .put("ts_ms", 1000 * requireNonNullElse(commitEpochSecond, referenceLsn))
            .put("txId", requireNonNullElse(transactionId, referenceLsn))
            .put("lsn", lsn == null ? null : (long) lsn)
            .put(
                "sequence",
                "["
                    + (previousCommitLsn == null ? "null" : "\"" + previousCommitLsn + "\"")
                    + ",\""
                    + lsn
                    + "\"]");
    Struct envelope = new Struct(ENVELOPE_SCHEMA).put("op", op).put("source", source);
    if (!op.equals("t")) {
      envelope.put(op.equals("d") ? "before" : "after", row);
    }
    return new SinkTaskHarness.TestRecord(
        0,
        hasKey
            ? new SchemaAndValue(KEY_SCHEMA, new Struct(KEY_SCHEMA).put("id", row.get("id")))
            : SchemaAndValue.NULL,
        new SchemaAndValue(ENVELOPE_SCHEMA, envelope),
        List.of());
  }
}
