package io.shoveler.core;

import java.math.BigDecimal;
import java.util.Arrays;

/**
 * Encodes the components of a row id. Each encoding is prefix-free, and its byte order equals the
 * value order.
 */
final class OrderPreservingEncoder {
  private static final int MINUS_INFINITY = 0x10;
  private static final int NEGATIVE = 0x11;
  private static final int ZERO = 0x12;
  private static final int POSITIVE = 0x13;
  private static final int INFINITY = 0x14;
  private static final int NAN = 0x15;

  private byte[] bytes = new byte[24];
  private int size;

  OrderPreservingEncoder writeByte(int value) {
    if (size == bytes.length) {
      bytes = Arrays.copyOf(bytes, size * 2);
    }
    bytes[size++] = (byte) value;
    return this;
  }

  OrderPreservingEncoder writeUnsignedLong(long value) {
    for (int shift = 56; shift >= 0; shift -= 8) {
      writeByte((int) (value >>> shift));
    }
    return this;
  }

  OrderPreservingEncoder writeSignedLong(long value) {
    return writeUnsignedLong(value ^ Long.MIN_VALUE);
  }

  /** Writes {@code value}. As in Postgres, -0 equals 0 and NaN sorts last. */
  OrderPreservingEncoder writeDouble(double value) {
    long bits = Double.doubleToLongBits(value + 0.0);
    return writeUnsignedLong(bits < 0 ? ~bits : bits ^ Long.MIN_VALUE);
  }

  /**
   * Writes {@code value} and the terminator 00. The bytes 00 and 01 are escaped as 01 01 and 01 02.
   */
  OrderPreservingEncoder writeEscapedBytes(byte[] value) {
    for (byte b : value) {
      if (b == 0 || b == 1) {
        writeByte(1).writeByte(b + 1);
      } else {
        writeByte(b);
      }
    }
    return writeByte(0);
  }

  /**
   * Writes an integer or a decimal. Both share one encoding, so that widening a key column
   * preserves its row ids.
   */
  OrderPreservingEncoder writeNumber(Object value) {
    if (value instanceof Double nonFinite) {
      return writeByte(nonFinite.isNaN() ? NAN : nonFinite > 0 ? INFINITY : MINUS_INFINITY);
    }
    if (value instanceof BigDecimal decimal) {
      return writeNumber(
          decimal.signum(), decimal.unscaledValue().abs().toString(), decimal.scale());
    }
    long integer = (Long) value;
    return writeNumber(
        Long.signum(integer), Long.toUnsignedString(integer < 0 ? -integer : integer), 0);
  }

  byte[] toBytes() {
    return Arrays.copyOf(bytes, size);
  }

  /** Writes the number as a base-100 exponent and mantissa: 0.d1 d2 ... times 100^exponent. */
  private OrderPreservingEncoder writeNumber(int sign, String digits, int scale) {
    if (sign == 0) {
      return writeByte(ZERO);
    }
    writeByte(sign < 0 ? NEGATIVE : POSITIVE);
    int start = size;
    int integerDigits = digits.length() - scale;
    int exponent = Math.floorDiv(integerDigits + 1, 2);
    if (Math.abs(exponent) < 127) {
      writeByte(exponent + 128);
    } else {
      writeByte(exponent < 0 ? 0 : 0xFF).writeSignedLong(exponent);
    }
    int end = digits.length();
    while (digits.charAt(end - 1) == '0') {
      end--;
    }
    for (int index = -(integerDigits & 1); index < end; index += 2) {
      int digitPair =
          (index < 0 ? 0 : digits.charAt(index) - '0') * 10
              + (index + 1 < end ? digits.charAt(index + 1) - '0' : 0);
      // The low bit is set if more digits follow.
      writeByte(2 * digitPair + (index + 2 < end ? 1 : 0));
    }
    for (int i = start; sign < 0 && i < size; i++) {
      bytes[i] = (byte) ~bytes[i];
    }
    return this;
  }
}
