package io.shoveler.connect.json;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.exc.InputCoercionException;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;

/**
 * Reads the current JSON token as a given Java type, and rejects a token that the type cannot
 * represent.
 */
final class JsonTokenReader {
  private JsonTokenReader() {}

  static void expectToken(JsonParser json, JsonToken token) {
    if (json.currentToken() != token) {
      throw createUnexpectedTokenException(json, describeToken(token));
    }
  }

  static boolean readBoolean(JsonParser json) {
    if (!json.currentToken().isBoolean()) {
      throw createUnexpectedTokenException(json, "a boolean");
    }
    return json.currentToken() == JsonToken.VALUE_TRUE;
  }

  static int readInt32(JsonParser json) throws IOException {
    return (int) readInteger(json, Integer.MIN_VALUE, Integer.MAX_VALUE);
  }

  static long readInt64(JsonParser json) throws IOException {
    return readInteger(json, Long.MIN_VALUE, Long.MAX_VALUE);
  }

  static long readInteger(JsonParser json, long min, long max) throws IOException {
    if (!json.currentToken().isNumeric()) {
      throw createUnexpectedTokenException(json, "an integer");
    }
    try {
      long value =
          json.currentToken() == JsonToken.VALUE_NUMBER_INT
              ? json.getLongValue()
              : json.getDecimalValue().longValueExact();
      if (value >= min && value <= max) {
        return value;
      }
    } catch (InputCoercionException | ArithmeticException _) {
      // Reported below, because the messages of these exceptions contain the value.
    }
    throw new JsonMismatchException("expected an integer from " + min + " to " + max);
  }

  static float readFloat32(JsonParser json) throws IOException {
    return json.currentToken().isNumeric()
        ? (float) requireFinite(json.getFloatValue())
        : (float) readNonFinite(json);
  }

  static double readFloat64(JsonParser json) throws IOException {
    return json.currentToken().isNumeric()
        ? requireFinite(json.getDoubleValue())
        : readNonFinite(json);
  }

  static String readString(JsonParser json) throws IOException {
    expectToken(json, JsonToken.VALUE_STRING);
    return json.getText();
  }

  static byte[] readBytes(JsonParser json) throws IOException {
    expectToken(json, JsonToken.VALUE_STRING);
    try {
      return json.getBinaryValue();
    } catch (JsonParseException _) {
      throw new JsonMismatchException("expected Base64 text");
    }
  }

  static BigDecimal readDecimal(JsonParser json, int scale) throws IOException {
    if (json.currentToken().isNumeric()) {
      return json.getDecimalValue();
    }
    byte[] unscaled = readBytes(json);
    if (unscaled.length == 0) {
      throw new JsonMismatchException("expected a decimal, found empty text");
    }
    if (unscaled.length > Long.BYTES) {
      return new BigDecimal(new BigInteger(unscaled), scale);
    }
    long value = unscaled[0];
    for (int i = 1; i < unscaled.length; i++) {
      value = value << 8 | (unscaled[i] & 0xff);
    }
    return BigDecimal.valueOf(value, scale);
  }

  private static double requireFinite(double value) {
    if (Double.isInfinite(value)) {
      throw new JsonMismatchException("the number is too large for its floating-point type");
    }
    return value;
  }

  /**
   * Reads NaN or an infinity, which are encoded as strings because JSON numbers cannot represent
   * them.
   */
  private static double readNonFinite(JsonParser json) throws IOException {
    return switch (json.getText()) {
      case "NaN" -> Double.NaN;
      case "Infinity" -> Double.POSITIVE_INFINITY;
      case "-Infinity" -> Double.NEGATIVE_INFINITY;
      default -> throw createUnexpectedTokenException(json, "a number");
    };
  }

  private static JsonMismatchException createUnexpectedTokenException(
      JsonParser json, String expected) {
    return new JsonMismatchException(
        "expected " + expected + ", found " + describeToken(json.currentToken()));
  }

  private static String describeToken(JsonToken token) {
    return switch (token) {
      case START_OBJECT -> "an object";
      case START_ARRAY -> "an array";
      case END_ARRAY -> "the end of an array";
      case VALUE_STRING -> "text";
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> "a number";
      case VALUE_TRUE, VALUE_FALSE -> "a boolean";
      case VALUE_NULL -> "null";
      case END_OBJECT, FIELD_NAME, VALUE_EMBEDDED_OBJECT, NOT_AVAILABLE -> "no value";
    };
  }
}
