package io.shoveler.benchmarks;

import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;

/** Generates insert events for one table, in the envelope of Debezium's Postgres connector. */
final class InsertEventGenerator {
  private static final Schema SOURCE_SCHEMA =
      SchemaBuilder.struct()
          .name("io.debezium.connector.postgresql.Source")
          .field("version", Schema.STRING_SCHEMA)
          .field("connector", Schema.STRING_SCHEMA)
          .field("name", Schema.STRING_SCHEMA)
          .field("ts_ms", Schema.INT64_SCHEMA)
          .field("snapshot", SchemaBuilder.string().optional().defaultValue("false").build())
          .field("db", Schema.STRING_SCHEMA)
          .field("sequence", Schema.OPTIONAL_STRING_SCHEMA)
          .field("ts_us", Schema.OPTIONAL_INT64_SCHEMA)
          .field("ts_ns", Schema.OPTIONAL_INT64_SCHEMA)
          .field("schema", Schema.STRING_SCHEMA)
          .field("table", Schema.STRING_SCHEMA)
          .field("txId", Schema.OPTIONAL_INT64_SCHEMA)
          .field("lsn", Schema.OPTIONAL_INT64_SCHEMA)
          .field("xmin", Schema.OPTIONAL_INT64_SCHEMA)
          .build();

  private final String table;
  private final Schema envelopeSchema;
  private long lsn = 1_000_000;

  InsertEventGenerator(String table, Schema rowSchema) {
    this.table = table;
    envelopeSchema =
        SchemaBuilder.struct()
            .name(getTopic() + ".Envelope")
            .field("before", rowSchema)
            .field("after", rowSchema)
            .field("source", SOURCE_SCHEMA)
            .field("op", Schema.STRING_SCHEMA)
            .field("ts_ms", Schema.OPTIONAL_INT64_SCHEMA)
            .build();
  }

  String getTopic() {
    return "bench.public." + table;
  }

  /** Returns the event of a new transaction that inserts {@code row}. */
  Struct createInsertEvent(Struct row) {
    long nowMillis = System.currentTimeMillis();
    lsn += 200;
    Struct source =
        new Struct(SOURCE_SCHEMA)
            .put("version", "3.7.1.Final")
            .put("connector", "postgresql")
            .put("name", "bench")
            .put("ts_ms", nowMillis)
            .put("snapshot", "false")
            .put("db", "source")
            .put("sequence", "[\"" + (lsn - 1) + "\",\"" + lsn + "\"]")
            .put("ts_us", nowMillis * 1_000)
            .put("ts_ns", nowMillis * 1_000_000)
            .put("schema", "public")
            .put("table", table)
            .put("txId", lsn / 200)
            .put("lsn", lsn);
    return new Struct(envelopeSchema)
        .put("after", row)
        .put("source", source)
        .put("op", "c")
        .put("ts_ms", nowMillis);
  }
}
