package io.shoveler.ducklake.catalog;

import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * The min/max statistics of a blob column in one file. Long bounds are truncated, so {@code max}
 * also covers every value that starts with it. Empty bounds cover all values.
 */
public record ByteRange(byte[] min, byte[] max) {
  static ByteRange fromHex(@Nullable String minHex, @Nullable String maxHex) {
    return new ByteRange(parseBound(minHex), parseBound(maxHex));
  }

  /** Returns whether {@code bytes} sorts before every value in the range. */
  public boolean startsAfter(byte[] bytes) {
    return Arrays.compareUnsigned(bytes, min) < 0;
  }

  /** Returns whether {@code bytes} sorts after every value in the range. */
  public boolean endsBefore(byte[] bytes) {
    return Arrays.compareUnsigned(bytes, 0, Math.min(bytes.length, max.length), max, 0, max.length)
        > 0;
  }

  /** Returns whether a value in the range may start with {@code prefix}. */
  public boolean mayContainPrefix(byte[] prefix) {
    return !endsBefore(prefix)
        && Arrays.compareUnsigned(
                prefix, 0, prefix.length, min, 0, Math.min(min.length, prefix.length))
            >= 0;
  }

  private static byte[] parseBound(@Nullable String hex) {
    return hex != null && hex.length() % 2 == 0 && hex.chars().allMatch(HexFormat::isHexDigit)
        ? HexFormat.of().parseHex(hex)
        : new byte[0];
  }
}
