package io.shoveler.benchmarks;

import io.shoveler.transforms.FastJsonConverter;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.json.JsonConverter;
import org.apache.kafka.connect.storage.Converter;
import picocli.CommandLine.Command;

/** Measures the deserialization time of {@link FastJsonConverter} against {@link JsonConverter}. */
@Command(
    name = "converter",
    description = "Deserialization of change events, compared with Kafka's JsonConverter.")
final class ConverterBenchmark extends Benchmark {
  private static final int ROUNDS = 3;
  private static final Schema ORDER_SCHEMA =
      SchemaBuilder.struct()
          .optional()
          .field("id", Schema.INT64_SCHEMA)
          .field("customer_id", Schema.INT64_SCHEMA)
          .field("status", Schema.STRING_SCHEMA)
          .field("note", Schema.OPTIONAL_STRING_SCHEMA)
          .field("amount", Decimal.schema(2))
          .field("created_at", Schema.STRING_SCHEMA)
          .field("paid", Schema.BOOLEAN_SCHEMA)
          .field("quantity", Schema.INT32_SCHEMA)
          .build();

  private final InsertEventGenerator eventGenerator =
      new InsertEventGenerator("orders", ORDER_SCHEMA);
  private final List<Struct> events =
      LongStream.range(0, 1_000)
          .mapToObj(id -> eventGenerator.createInsertEvent(createOrder(id)))
          .toList();

  @Override
  protected double measureRatio() {
    return measureReadSeconds(new JsonConverter()) / measureReadSeconds(new FastJsonConverter());
  }

  /** Returns the read time of the fastest round, so earlier rounds act as the warm-up. */
  private double measureReadSeconds(Converter converter) {
    converter.configure(Map.of(), false);
    int eventCount = scaleCount(300_000);
    byte[][] messages = new byte[events.size()][];
    Object[] values = new Object[events.size()];
    double writeSeconds = Double.MAX_VALUE;
    double readSeconds = Double.MAX_VALUE;
    for (int round = 0; round < ROUNDS; round++) {
      long startNanos = System.nanoTime();
      for (int i = 0; i < eventCount; i++) {
        Struct event = events.get(i % messages.length);
        messages[i % messages.length] =
            converter.fromConnectData(eventGenerator.getTopic(), event.schema(), event);
      }
      writeSeconds = Math.min(writeSeconds, getSecondsSince(startNanos));
      startNanos = System.nanoTime();
      for (int i = 0; i < eventCount; i++) {
        values[i % values.length] =
            converter
                .toConnectData(eventGenerator.getTopic(), messages[i % messages.length])
                .value();
      }
      readSeconds = Math.min(readSeconds, getSecondsSince(startNanos));
    }
    requireEqual("the first event", events.getFirst(), values[0]);
    printLine(
        "%-18s read %5.1f us, write %5.1f us per value of %,d bytes",
        converter.getClass().getSimpleName(),
        readSeconds * 1e6 / eventCount,
        writeSeconds * 1e6 / eventCount,
        messages[0].length);
    return readSeconds;
  }

  private static Struct createOrder(long id) {
    return new Struct(ORDER_SCHEMA)
        .put("id", id)
        .put("customer_id", id * 7919 % 100_000)
        .put("status", "shipped")
        .put("note", "Leave the parcel at door " + id)
        .put("amount", BigDecimal.valueOf(id * 1237, 2))
        .put("created_at", Instant.ofEpochSecond(1_700_000_000 + id, 123_456_000).toString())
        .put("paid", id % 2 == 0)
        .put("quantity", (int) id % 9);
  }
}
