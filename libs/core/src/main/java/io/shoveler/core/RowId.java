package io.shoveler.core;

import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** The identity of a row: a byte string whose unsigned order equals the order of the row's key. */
public final class RowId implements Comparable<RowId> {
  private final byte[] bytes;
  private final int hash;

  /** Takes ownership of {@code bytes}. */
  public RowId(byte[] bytes) {
    this.bytes = bytes;
    // Arrays.hashCode multiplies by 31, which causes collisions between adjacent numeric keys.
    int mixedHash = 0;
    for (byte b : bytes) {
      mixedHash = (mixedHash + b) * 0x9E3779B1;
    }
    this.hash = mixedHash;
  }

  /** Returns the backing array, which the caller must not modify. */
  public byte[] getBytes() {
    return bytes;
  }

  @Override
  public int compareTo(RowId other) {
    return Arrays.compareUnsigned(bytes, other.bytes);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof RowId id && Arrays.equals(bytes, id.bytes);
  }

  @Override
  public int hashCode() {
    return hash;
  }

  @Override
  public String toString() {
    return HexFormat.of().formatHex(bytes);
  }
}
