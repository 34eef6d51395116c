package io.shoveler.connect.json;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Strings;
import java.util.Map;
import org.apache.kafka.connect.data.Date;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Time;
import org.apache.kafka.connect.data.Timestamp;

/**
 * The built-in logical types of Connect, whose Java values differ from those of their physical
 * types.
 */
enum ConnectLogicalType {
  DECIMAL,
  DATE,
  TIME,
  TIMESTAMP,
  NONE;

  static ConnectLogicalType of(Schema schema) {
    return switch (Strings.nullToEmpty(schema.name())) {
      case Decimal.LOGICAL_NAME -> DECIMAL;
      case Date.LOGICAL_NAME -> DATE;
      case Time.LOGICAL_NAME -> TIME;
      case Timestamp.LOGICAL_NAME -> TIMESTAMP;
      default -> NONE;
    };
  }

  static int getDecimalScale(Schema decimalSchema) {
    try {
      Map<String, String> parameters = requireNonNullElse(decimalSchema.parameters(), Map.of());
      return Integer.parseInt(parameters.getOrDefault(Decimal.SCALE_FIELD, ""));
    } catch (NumberFormatException _) {
      throw new JsonMismatchException("the scale parameter of a decimal schema must be an integer");
    }
  }
}
