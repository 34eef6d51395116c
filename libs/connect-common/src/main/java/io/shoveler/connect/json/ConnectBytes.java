package io.shoveler.connect.json;

import java.nio.ByteBuffer;

/**
 * Converts a Connect {@code BYTES} value, which is a {@code byte[]} or a {@code ByteBuffer}, to a
 * {@code byte[]}.
 */
public final class ConnectBytes {
  private ConnectBytes() {}

  /** Returns the bytes of {@code value} without changing the position of a buffer. */
  public static byte[] of(Object value) {
    if (value instanceof ByteBuffer buffer) {
      byte[] bytes = new byte[buffer.remaining()];
      buffer.get(buffer.position(), bytes);
      return bytes;
    }
    return (byte[]) value;
  }
}
