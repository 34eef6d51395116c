package io.shoveler.transforms;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Date;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.data.Time;
import org.apache.kafka.connect.data.Timestamp;

/** Generates reproducible random schemas and values of every Connect type. */
final class RandomConnectData {
  private static final long DAY_MILLIS = 86_400_000;
  private static final int[] CODE_POINTS = "aZ0 \"\\/\n\t\0{}é漢😀".codePoints().toArray();

  private final Random random;

  RandomConnectData(long seed) {
    random = new Random(seed);
  }

  Schema nextSchema(int depth) {
    SchemaBuilder builder =
        switch (random.nextInt(depth == 0 ? 13 : 24)) {
          case 0 -> SchemaBuilder.bool();
          case 1 -> SchemaBuilder.int8();
          case 2 -> SchemaBuilder.int16();
          case 3 -> SchemaBuilder.int32();
          case 4 -> SchemaBuilder.int64();
          case 5 -> SchemaBuilder.float32();
          case 6 -> SchemaBuilder.float64();
          case 7 -> SchemaBuilder.string();
          case 8 -> SchemaBuilder.bytes();
          case 9 -> Decimal.builder(random.nextInt(8));
          case 10 -> Date.builder();
          case 11 -> Time.builder();
          case 12 -> Timestamp.builder();
          case 13, 14 -> SchemaBuilder.array(nextSchema(depth - 1));
          case 15 -> SchemaBuilder.map(Schema.STRING_SCHEMA, nextSchema(depth - 1));
          case 16 -> SchemaBuilder.map(Schema.INT32_SCHEMA, nextSchema(depth - 1));
          default -> nextStructSchema(depth);
        };
    if (builder.type().isPrimitive() && random.nextInt(4) == 0) {
      builder.defaultValue(nextValue(builder));
    }
    if (random.nextBoolean()) {
      builder.optional();
    }
    if (builder.name() == null && random.nextInt(3) == 0) {
      builder
          .name("n" + nextText())
          .version(random.nextInt(9))
          .doc(nextText())
          .parameter(nextText(), nextText());
    }
    return builder.build();
  }

  @SuppressWarnings("JavaUtilDate") // Connect's logical types use java.util.Date.
  Object nextValue(Schema schema) {
    if (schema.isOptional() && random.nextInt(4) == 0) {
      return null;
    }
    return switch (String.valueOf(schema.name())) {
      case Decimal.LOGICAL_NAME ->
          new BigDecimal(
              new BigInteger(nextBytes(1)), Integer.parseInt(schema.parameters().get("scale")));
      case Date.LOGICAL_NAME -> new java.util.Date(random.nextInt(-99_999, 99_999) * DAY_MILLIS);
      case Time.LOGICAL_NAME -> new java.util.Date(random.nextLong(DAY_MILLIS));
      case Timestamp.LOGICAL_NAME -> new java.util.Date(random.nextLong());
      default -> nextPhysicalValue(schema);
    };
  }

  private Object nextPhysicalValue(Schema schema) {
    return switch (schema.type()) {
      case BOOLEAN -> random.nextBoolean();
      case INT8 -> (Object) (byte) random.nextInt();
      case INT16 -> (Object) (short) random.nextInt();
      case INT32 -> random.nextInt();
      case INT64 -> random.nextLong() >> random.nextInt(64);
      case FLOAT32 -> Math.scalb(random.nextFloat() - 0.5f, random.nextInt(-99, 99));
      case FLOAT64 -> Math.scalb(random.nextGaussian(), random.nextInt(-999, 999));
      case STRING -> nextText();
      case BYTES -> nextBytes(0);
      case ARRAY ->
          Stream.generate(() -> nextValue(schema.valueSchema())).limit(random.nextInt(4)).toList();
      case MAP -> {
        Map<Object, Object> map = new HashMap<>();
        for (int i = random.nextInt(4); i > 0; i--) {
          map.put(nextValue(schema.keySchema()), nextValue(schema.valueSchema()));
        }
        yield map;
      }
      case STRUCT -> {
        var struct = new Struct(schema);
        schema.fields().forEach(field -> struct.put(field, nextValue(field.schema())));
        yield struct;
      }
    };
  }

  private SchemaBuilder nextStructSchema(int depth) {
    SchemaBuilder struct = SchemaBuilder.struct();
    for (int i = random.nextInt(6); i > 0; i--) {
      struct.field(i + nextText(), nextSchema(depth - 1));
    }
    return struct;
  }

  private String nextText() {
    int[] codePoints =
        random.ints(random.nextInt(6), 0, CODE_POINTS.length).map(i -> CODE_POINTS[i]).toArray();
    return new String(codePoints, 0, codePoints.length);
  }

  private byte[] nextBytes(int minLength) {
    byte[] bytes = new byte[random.nextInt(minLength, 14)];
    random.nextBytes(bytes);
    return bytes;
  }
}
